#pragma once

#include <algorithm>
#include <cstdint>

#include "timeline.h"

namespace mayfly::detail {

/// Says when a server's ticks are due on the world's timeline.
class TickPacer {
 public:
  /// A server that is further behind skips ticks.
  static constexpr std::uint64_t max_ticks_in_step = 5;

  TickPacer(const Timeline& timeline, const Clock& clock) : timeline_(timeline), clock_(clock) {}

  void begin_step() { ticks_in_step_ = 0; }
  [[nodiscard]] bool is_due() const {
    return ticks_in_step_ < max_ticks_in_step && timeline_.tick_at(clock_.now()) > tick_;
  }
  [[nodiscard]] Duration time_to_next() const {
    return std::max(timeline_.time_of(tick_ + 1) - clock_.now(), Duration::zero());
  }
  [[nodiscard]] std::uint64_t skipped() const { return skipped_; }

  std::uint64_t next() {
    ++ticks_in_step_;
    const std::uint64_t latest = timeline_.tick_at(clock_.now());
    if (latest <= tick_ + max_ticks_in_step) return ++tick_;
    if (tick_ != 0) skipped_ += latest - tick_ - 1;
    return tick_ = latest;
  }

 private:
  const Timeline& timeline_;
  const Clock& clock_;
  std::uint64_t tick_ = 0;
  std::uint64_t ticks_in_step_ = 0;
  std::uint64_t skipped_ = 0;
};

}  // namespace mayfly::detail
