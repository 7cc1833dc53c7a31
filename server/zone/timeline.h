#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>

#include "mayfly/core/clock.h"

namespace mayfly::detail {

/// Maps the world's ticks to this machine's clock. Tick 0 is the moment at which the world started, on the store's
/// clock, which every server reads a few times a second.
class Timeline {
 public:
  struct Reading {
    TimePoint asked_at;
    TimePoint answered_at;
    /// The store's clock at some moment between those, since the world started.
    Duration age;
  };

  explicit Timeline(Seconds tick) : tick_(tick) {}

  void add(const Reading& reading) {
    constexpr std::size_t kept_readings = 8;
    const auto error_of = [this](const Reading& each) {
      return each.asked_at + (each.answered_at - each.asked_at) / 2 - each.age - start_;
    };
    // The store's clock has stepped, and all servers must follow it at once.
    if (std::chrono::abs(error_of(reading)) > reading.answered_at - reading.asked_at + tick_) readings_.clear();
    readings_.push_back(reading);
    if (readings_.size() > kept_readings) readings_.pop_front();
    const Reading best =
        std::ranges::min(readings_, {}, [](const Reading& each) { return each.answered_at - each.asked_at; });
    const Duration error = error_of(best);
    // Small corrections are spread out, so that ticks stay evenly spaced.
    start_ += readings_.size() == 1 || std::chrono::abs(error) > tick_ ? error : error / 4;
  }

  [[nodiscard]] Duration tick_duration() const { return std::chrono::ceil<Duration>(tick_); }
  /// The latest tick whose time has come.
  [[nodiscard]] std::uint64_t tick_at(TimePoint time) const {
    return static_cast<std::uint64_t>(std::max((time - start_) / tick_, 0.0));
  }
  [[nodiscard]] TimePoint time_of(std::uint64_t tick) const {
    return start_ + std::chrono::ceil<Duration>(static_cast<double>(tick) * tick_) + std::chrono::microseconds{1};
  }

  // For deadlines, which must mean the same on every server.
  [[nodiscard]] std::uint64_t to_ms(TimePoint time) const {
    return static_cast<std::uint64_t>(std::max<std::int64_t>((time - start_) / std::chrono::milliseconds{1}, 0));
  }
  [[nodiscard]] TimePoint from_ms(std::uint64_t ms) const { return start_ + std::chrono::milliseconds{ms}; }

 private:
  Seconds tick_;
  TimePoint start_{};
  std::deque<Reading> readings_;
};

}  // namespace mayfly::detail
