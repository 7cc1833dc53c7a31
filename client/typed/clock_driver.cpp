#include "clock_driver.h"
#include "world/frame_hooks.h"

#include <utility>

namespace mayfly::detail {

// It subscribes before the game can, so the view is set for all that draws.
ClockDriver::ClockDriver(Scene& scene, Presence& presence, const Network& network)
    : loop_(scene.loop()),
      presence_(presence),
      network_(network),
      drawing_(scene.on<RenderScene>([this](const Frame& frame) { estimator_.draw(frame.alpha); })) {}

const ServerClock& ClockDriver::start() {
  if (!std::exchange(is_started_, true)) {
    estimator_.begin_frame({}, {.newest = presence_.server_tick(), .is_new_connection = true},
                           presence_.tick_duration(), {});
  }
  return estimator_;
}

void ClockDriver::measure_round_trip(MessageStream& stream) {
  constexpr Duration period = std::chrono::milliseconds{250};
  static_assert(period > shortest_probe_period);
  if (!is_started_) return;
  if (const std::optional<Duration> sample = stream.measure_round_trip(network_.now(), period))
    round_trip_.add(*sample);
  presence_.round_trip = round_trip_.value();
}

void ClockDriver::begin_frame(const Frame& frame) {
  const Arrivals arrivals = presence_.take_arrivals();
  const std::uint64_t interruptions = LoopAccess::interruptions(loop_);
  if (!frame.replay) presence_.was_interrupted = std::exchange(interruptions_, interruptions) != interruptions;
  if (!is_started_) return;
  if (presence_.was_interrupted) estimator_.lose_track();
  const TimePoint now = network_.now();
  const Seconds elapsed = now - std::exchange(last_frame_, now).value_or(now);
  // An engine that calls begin_frame() gives no dt, and has no Draw pass.
  const bool is_engines = frame.dt == Seconds::zero() && !frame.replay;
  estimator_.begin_frame(is_engines ? elapsed : frame.dt, arrivals, presence_.tick_duration(), presence_.round_trip);
  if (is_engines) estimator_.draw(1);
}

}  // namespace mayfly::detail
