#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "mayfly/core/time.h"

namespace mayfly::detail {

/// This end's session clock, which heartbeats carry, and an estimate of the other end's.
///
/// The estimate is never ahead of the real clock, since every reading is delayed in transit. So a deadline expressed on
/// the receiver's clock is early by the link's minimum latency, and never late, however long the message takes.
class SessionClocks {
 public:
  explicit SessionClocks(TimePoint now) : zero_(now - std::chrono::milliseconds{1}) {}

  [[nodiscard]] std::uint64_t own_ms(TimePoint time) const { return to_ms(time - zero_); }
  /// 0 until a clock reading has arrived.
  [[nodiscard]] std::uint64_t remote_ms(TimePoint time) const { return best_ ? to_ms(estimate(time)) : 0; }

  void receive_reading(std::uint64_t remote_ms, TimePoint now) {
    constexpr std::uint64_t latest_ms = std::uint64_t{1} << 42U;
    if (remote_ms == 0 || remote_ms > latest_ms) return;
    const Duration reading = std::chrono::milliseconds{remote_ms};
    if (!best_ || reading >= estimate(now)) best_ = {reading, now};
  }

  /// Readings are sent more often at first, since the first ones may have been delayed.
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

  /// Allows for the other clock running up to 200 ppm slower.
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
