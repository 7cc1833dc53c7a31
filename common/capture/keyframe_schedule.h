#pragma once

#include <cstddef>
#include <cstdint>

#include "records.h"

namespace mayfly::detail {

/// Decides when the next keyframe is due. Times are capture times, and sizes are bytes of encoded records.
class KeyframeSchedule {
 public:
  explicit KeyframeSchedule(Duration period) : period_(to_nanoseconds(period)) {}

  void note_keyframe(std::int64_t time, std::size_t size) {
    time_ = time;
    size_ = size;
    size_since_ = 0;
  }
  void defer(std::int64_t time) { time_ = time; }
  void note_records(std::size_t size) { size_since_ += size; }

  /// Also waits for enough records. Otherwise a large, idle world's file would be nearly all keyframes, with little
  /// gain in seek time.
  [[nodiscard]] bool is_due(std::int64_t time) const { return time - time_ >= period_ && size_since_ >= size_ / 4; }

 private:
  std::int64_t period_;
  std::int64_t time_ = 0;
  std::size_t size_ = 0;
  std::size_t size_since_ = 0;
};

}  // namespace mayfly::detail
