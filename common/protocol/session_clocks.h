#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "mayfly/core/time.h"

namespace mayfly::detail {

/// This end's clock as heartbeats give it, and an estimate of the other end's.
///
/// The estimate is never ahead of the real clock, since every reading has aged on its way. So a deadline that is sent
/// on the receiver's clock is early by the link's least delay, and never late, however long its own message takes.
class SessionClocks {
 public:
  explicit SessionClocks(TimePoint now) : zero_(now - std::chrono::milliseconds{1}) {}

  [[nodiscard]] std::uint64_t own_ms(TimePoint time) const { return to_ms(time - zero_); }
  /// 0 until a reading has been heard.
  [[nodiscard]] std::uint64_t remote_ms(TimePoint time) const { return best_ ? to_ms(estimate(time)) : 0; }

  void hear(std::uint64_t remote_ms, TimePoint now) {
    constexpr std::uint64_t latest_ms = std::uint64_t{1} << 42U;
    if (remote_ms == 0 || remote_ms > latest_ms) return;
    const Duration reading = std::chrono::milliseconds{remote_ms};
    if (!best_ || reading >= estimate(now)) best_ = {reading, now};
  }

  /// Readings go out often at first, since the first ones may have been held up.
  [[nodiscard]] bool is_reading_due(TimePoint now) const { return now >= next_reading_; }
  void note_reading_sent(TimePoint now) {
    last_reading_ = now;
    next_reading_ = now + std::clamp<Duration>(now - zero_, shortest_period, std::chrono::seconds{8});
  }
  /// For when the other end's estimate may have fallen behind.
  void send_reading_soon() { next_reading_ = std::min(next_reading_, last_reading_ + shortest_period); }

 private:
  static constexpr Duration shortest_period = std::chrono::milliseconds{250};

  struct Reading {
    Duration remote;
    TimePoint heard;
  };

  static std::uint64_t to_ms(Duration time) {
    return static_cast<std::uint64_t>(
        std::max<std::int64_t>(1, std::chrono::floor<std::chrono::milliseconds>(time).count()));
  }

  /// The other clock may run slower, by 200 parts in a million.
  [[nodiscard]] Duration estimate(TimePoint time) const {
    const Duration age = time - best_->heard;
    return best_->remote + age - age / 5000;
  }

  TimePoint zero_;
  TimePoint last_reading_{};
  TimePoint next_reading_{};
  std::optional<Reading> best_;
};

}  // namespace mayfly::detail
