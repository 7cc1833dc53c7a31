#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "capture/capture_file.h"
#include "capture/recorded.h"
#include "mayfly/core/result.h"
#include "mayfly/core/time.h"

namespace mayfly::detail {

/// Turns records into frames with keyframes among them, for a file and for the flight recorder. It throws CaptureError
/// when it cannot go on at all.
class Scribe {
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

  Scribe(capture::Header header, std::shared_ptr<const SchemaModel> model, Options options);

  /// The first record is a keyframe, and no later one is.
  void write(std::string_view records);
  /// Ends the frame.
  void flush();

  /// The file starts with the present state.
  void open(std::shared_ptr<CaptureFile> file);
  void close();
  void save_recent(CaptureFile& file);

 private:
  /// A keyframe and the frames that follow it.
  struct Stretch {
    std::int64_t time;
    std::vector<std::string> frames{};
  };

  void take(const capture::Record& record);
  [[nodiscard]] bool is_keyframe_due() const;
  void write_keyframe();
  template <class Work>
  void attempt(Loss loss, Work work);

  capture::Header header_;
  std::shared_ptr<const SchemaModel> model_;
  Options options_;
  FramePacker packer_;
  std::unique_ptr<Recorded> state_;
  capture::Moment moment_;
  capture::Record record_;

  std::string content_;
  std::int64_t keyframe_time_ = 0;
  std::size_t keyframe_size_ = 0;
  std::size_t size_since_keyframe_ = 0;

  std::shared_ptr<CaptureFile> file_;
  std::deque<Stretch> recent_;
};

}  // namespace mayfly::detail
