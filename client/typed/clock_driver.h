#pragma once

#include "clock_estimator.h"
#include "mayfly/frame/scene.h"
#include "presence.h"
#include "protocol/message_stream.h"

namespace mayfly::detail {

/// Tells a client's clock of its frames, its Draw passes and its round trips, once the game has asked for that clock.
class ClockDriver {
 public:
  ClockDriver(Scene& scene, Presence& presence, const Network& network);

  const ServerClock& start();
  void forget_round_trip() { round_trip_ = {}; }
  void measure_round_trip(MessageStream& stream);
  void begin_frame(const Frame& frame);

 private:
  const Loop& loop_;
  Presence& presence_;
  const Network& network_;
  ClockEstimator estimator_;
  RoundTrip round_trip_;
  bool is_started_ = false;
  std::uint64_t interruptions_ = 0;
  std::optional<TimePoint> last_frame_;
  Subscription drawing_;
};

}  // namespace mayfly::detail
