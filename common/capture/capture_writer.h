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
#include "keyframe_schedule.h"
#include "mayfly/core/result.h"
#include "mayfly/core/time.h"
#include "recorded.h"

namespace mayfly::detail {

/// Packs records into chunks and inserts keyframes, for a file, the flight recorder and inspectors. It throws
/// CaptureError on a fatal error.
class CaptureWriter {
 public:
  /// Which outputs a failure has stopped.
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

  /// The first record must be a keyframe. If a later one is due and is not supplied, the writer makes it.
  void write(std::string_view records);
  /// Ends the chunk.
  void flush();

  /// The file starts with a keyframe of the current state.
  void open(std::shared_ptr<CaptureFile> file);
  void close();
  void save_recent(CaptureFile& file);
  /// The feed also starts with a keyframe of the current state, and gets chunks until it is destroyed.
  void subscribe(const std::weak_ptr<ChunkFeed>& feed);
  [[nodiscard]] bool has_feeds() const { return !feeds_.empty(); }

 private:
  /// A keyframe and the chunks that follow it.
  struct Segment {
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
  /// Applying the records to `state_` is the writer's main cost, so it is deferred while keyframes are supplied.
  /// `state_` is then null, and `unapplied_chunks_` keeps the chunks since the last keyframe.
  std::unique_ptr<Recorded> state_;
  std::vector<std::string> unapplied_chunks_;
  std::size_t unapplied_bytes_ = 0;
  capture::Moment moment_;
  capture::Record record_;

  std::string content_;
  KeyframeSchedule pace_{options_.keyframe_period};
  bool has_begun_ = false;
  bool is_keyframe_due_ = false;

  std::shared_ptr<CaptureFile> file_;
  std::deque<Segment> recent_;
  std::vector<std::weak_ptr<ChunkFeed>> feeds_;
};

}  // namespace mayfly::detail
