#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "mayfly/timeline/blend.h"

namespace mayfly::detail {

/// Says when to show each change of one value.
///
/// A rate cap, a budget or a writer's uneven link leaves gaps between the changes of something that is moving steadily.
/// To cross a gap without a stop, the change that ends it must be known when the gap begins. So such a value is shown
/// later than others, by about its gaps. A gap much longer than the usual one is a rest.
class ChangeTiming {
 public:
  /// In ticks.
  struct Span {
    double start;
    double end;
  };

  explicit ChangeTiming(std::uint64_t tick) : tick_(tick), shown_at_(static_cast<double>(tick)) {}

  /// Of the latest change.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  /// When to show the way to a change in a later tick.
  Span place(std::uint64_t tick);
  /// The same for a change with nothing to blend, which says nothing of the gaps in a motion.
  double place_without_motion(std::uint64_t tick);

 private:
  std::uint64_t tick_;
  double shown_at_;
  double lag_ = 0;
  std::array<double, 2> gaps_{1, 1};
};

/// A value over time, as it is shown. It depends only on the changes and their ticks, so that a server which keeps one
/// knows what its clients drew.
template <Message T>
class Track {
 public:
  Track(std::uint64_t tick, T value) : timing_(tick), samples_{{static_cast<double>(tick), std::move(value), true}} {}

  [[nodiscard]] const T& latest() const { return samples_.back().value; }
  [[nodiscard]] std::uint64_t latest_tick() const { return timing_.tick(); }
  /// From then on it is latest().
  [[nodiscard]] double end() const { return samples_.back().at; }

  void add(std::uint64_t tick, T value, const Teleports<T>& teleports) {
    if (tick <= latest_tick()) {
      samples_.back().value = std::move(value);
      return;
    }
    if (shifted(latest(), latest(), value) == latest()) {
      const double at = timing_.place_without_motion(tick);
      if (at > end()) samples_.push_back({at, {}, true});
      samples_.back().value = std::move(value);
      return;
    }
    const ChangeTiming::Span span = timing_.place(tick);
    const bool snaps = teleports.includes(latest(), value);
    if (span.start > end()) samples_.push_back({span.start, latest(), true});
    samples_.push_back({span.end, std::move(value), snaps});
  }

  /// Past the end, the last motion goes on for up to `overrun` ticks.
  [[nodiscard]] T at(double tick, double overrun = 0) const {
    auto next = std::ranges::upper_bound(samples_, tick, {}, &Sample::at);
    if (next == samples_.begin()) return next->value;
    if (next == samples_.end()) {
      if (samples_.back().snaps) return latest();
      tick = std::min(tick, end() + overrun);
      --next;
    }
    const Sample& last = next[-1];
    return next->snaps ? last.value : blend(last.value, next->value, (tick - last.at) / (next->at - last.at));
  }

  void forget_before(double tick) {
    // The last two say how it was moving.
    if (samples_.size() <= 2) return;
    const auto next = std::ranges::upper_bound(samples_.begin() + 1, samples_.end() - 1, tick, {}, &Sample::at);
    samples_.erase(samples_.begin(), next - 1);
  }

 private:
  struct Sample {
    double at;
    T value;
    /// There is no motion from the sample before.
    bool snaps;
  };

  ChangeTiming timing_;
  std::vector<Sample> samples_;
};

}  // namespace mayfly::detail
