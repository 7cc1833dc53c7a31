#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "mayfly/server_clock.h"
#include "protocol/client_replica.h"

namespace mayfly::detail {

/// Smooths the round trips that a stream measures.
class RoundTrip {
 public:
  void add(Duration sample);
  [[nodiscard]] Duration value() const { return value_; }

 private:
  std::optional<std::array<Duration, 3>> latest_;
  Duration value_{};
};

/// Estimates the server's time, and picks the view time at which to draw remote entities: far enough in the past that
/// the next tick has usually arrived. Times are in seconds. Local time is the sum of dt, and server time is the tick
/// number times the tick duration.
class ClockEstimator final : public ServerClock {
 public:
  void begin_frame(Seconds dt, const ArrivedTicks& arrivals, Seconds tick_duration, Seconds round_trip);
  void draw(double alpha);
  /// Call it after local time has been paused. The estimate restarts from the next tick.
  void resynchronize() { must_resynchronize_ = true; }

  [[nodiscard]] Seconds tick_duration() const override { return Seconds{tick_}; }
  [[nodiscard]] double present_tick() const override;
  [[nodiscard]] std::uint64_t newest_tick() const override { return newest_tick_; }
  [[nodiscard]] double view_tick() const override { return drawn_ / tick_; }
  [[nodiscard]] double frame_view_tick() const override { return std::max(view_after_, floor_) / tick_; }
  [[nodiscard]] Seconds delay() const override;
  [[nodiscard]] Seconds round_trip() const override { return round_trip_; }
  [[nodiscard]] bool has_jumped() const override { return has_jumped_; }

 private:
  [[nodiscard]] double time_of(std::uint64_t tick) const { return static_cast<double>(tick) * tick_; }
  void note(const ArrivedTicks& arrivals, double dt);
  [[nodiscard]] double safe_offset() const;

  double tick_ = 0.02;
  Seconds round_trip_{};
  bool has_jumped_ = false;
  bool must_resynchronize_ = false;
  double local_ = 0;
  double settling_until_ = 0;
  double newest_ = 0;
  std::uint64_t newest_tick_ = 0;

  /// For each recent tick, the largest offset of view time from local time at which that tick arrived early enough.
  std::vector<double> leads_;
  std::size_t lead_count_ = 0;
  /// The average of server time minus local time when ticks arrive.
  double arrival_offset_ = 0;
  double wanted_offset_ = 0;

  // The view time at the start and end of the latest frame. After a jump back, drawing holds at `floor_`.
  double view_before_ = 0;
  double view_after_ = 0;
  double floor_ = 0;
  double drawn_ = 0;
};

}  // namespace mayfly::detail
