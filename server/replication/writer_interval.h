#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include "mayfly/core/time.h"
#include "protocol/replica.h"

namespace mayfly::detail {

/// Measures the gaps between the ticks in which one client's writes arrive. They come from its frame rate and its
/// link's jitter, and are the same for all its rows.
class WriterInterval {
 public:
  [[nodiscard]] RowInterval value() const { return value_; }

  /// Call it for each frame that has writes, with its PeerFrame.pause_ms. Returns whether value() has changed.
  bool note_write(std::uint64_t tick, Seconds pause, Seconds tick_duration) {
    // A longer gap is a stall, and not jitter.
    constexpr Seconds longest_gap{0.15};
    constexpr Seconds period{5};
    const std::uint64_t ticks = tick - std::exchange(last_tick_, tick);
    const std::uint64_t gap = ticks - std::min(ticks, static_cast<std::uint64_t>(std::llround(pause / tick_duration)));
    if (gap == 0 || (gap > 1 && static_cast<double>(gap) * tick_duration > longest_gap)) return false;
    measured_ += static_cast<double>(gap) * tick_duration;
    if (measured_ > period) {
      measured_ = {};
      longest_ = {longest_[1], 1};
    }
    longest_[1] = std::max(longest_[1], gap);
    const std::uint64_t longest = std::max(longest_[0], longest_[1]);
    // Where there is any jitter, allow for a little more.
    const RowInterval now{
        static_cast<std::uint8_t>(std::min<std::uint64_t>(longest > 1 ? longest + 1 : 1, RowInterval::max_ticks))};
    return std::exchange(value_, now) != now;
  }

 private:
  std::uint64_t last_tick_ = 0;
  Seconds measured_{};
  /// In the previous period and this one.
  std::array<std::uint64_t, 2> longest_{1, 1};
  RowInterval value_;
};

}  // namespace mayfly::detail
