#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "capture_file.h"
#include "chunk_feed.h"
#include "keyframe_pace.h"
#include "mayfly/core/result.h"
#include "mayfly/core/time.h"
#include "recorded.h"

namespace mayfly::detail {

/// Turns records into chunks with keyframes among them, for a file, the flight recorder and inspectors. It throws
/// CaptureError when it cannot go on at all.
class CaptureWriter {
 public:
  /// What a failure has put an end to.
  enum class Loss : std::uint8_t { File, Save, Everything };
  struct Failure {
    Loss loss;
    Error error;
  };

  struct Options {
    Duration keyframe_period;
    /// 0 keeps nothing in memory.
    Duration keep_last;
    std::function<void(Failure)> on_failure;
  };

  CaptureWriter(capture::Header header, std::shared_ptr<const SchemaModel> model, Options options);

  /// The first record is a keyframe. Where a later one is due and does not come, the scribe makes it.
  void write(std::string_view records);
  /// Ends the chunk.
  void flush();

  /// The file starts with the present state.
  void open(std::shared_ptr<CaptureFile> file);
  void close();
  void save_recent(CaptureFile& file);
  /// It too starts with the present state, and is fed for as long as it lasts.
  void subscribe(const std::weak_ptr<ChunkFeed>& feed);
  [[nodiscard]] bool has_feeds() const { return !feeds_.empty(); }

 private:
  /// A keyframe and the chunks that follow it.
  struct Stretch {
    std::int64_t time;
    std::vector<std::string> chunks{};
  };

  // These two are for `record_`.
  void take_keyframe();
  void take(std::string_view encoded);
  void follow(const capture::Record& record);
  void catch_up();
  void make_keyframe();
  void write_keyframe(capture::Record& record);
  template <class Work>
  void attempt(Loss loss, Work work);

  capture::Header header_;
  std::shared_ptr<const SchemaModel> model_;
  Options options_;
  ChunkPacker packer_;
  /// Following the records costs more than all the rest, so it is put off for as long as keyframes are supplied. Then
  /// this is null, and the chunks since the last of them are kept.
  std::unique_ptr<Recorded> state_;
  std::vector<std::string> unfollowed_;
  std::size_t unfollowed_size_ = 0;
  capture::Moment moment_;
  capture::Record record_;

  std::string content_;
  KeyframePace pace_{options_.keyframe_period};
  bool has_begun_ = false;
  bool is_keyframe_due_ = false;

  std::shared_ptr<CaptureFile> file_;
  std::deque<Stretch> recent_;
  std::vector<std::weak_ptr<ChunkFeed>> feeds_;
};

}  // namespace mayfly::detail
