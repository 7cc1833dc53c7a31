#pragma once

#include <cstdint>

#include "mayfly/core/time.h"

namespace mayfly {

/// A client's estimate of the server's time. Ticks are fractional: 10.5 is halfway between the states after ticks 10
/// and 11. The clock advances with the client's frames, so a replay gives the same values.
class ServerClock {
 public:
  ServerClock(const ServerClock&) = delete;
  ServerClock& operator=(const ServerClock&) = delete;
  virtual ~ServerClock() = default;

  [[nodiscard]] virtual Seconds tick_duration() const = 0;
  /// The server's estimated current tick.
  [[nodiscard]] virtual double present_tick() const = 0;
  /// The newest tick received. A datagram can put it ahead of Client::server_tick().
  [[nodiscard]] virtual std::uint64_t newest_tick() const = 0;
  /// The tick at which the latest Draw pass showed remote entities. Send it with a shot, for HistorySystem::at().
  [[nodiscard]] virtual double view_tick() const = 0;
  /// The tick that view_tick() reaches by the end of the current frame.
  [[nodiscard]] virtual double frame_view_tick() const = 0;
  /// The interpolation delay: the usual time between a tick's arrival and its display. It adapts to jitter.
  [[nodiscard]] virtual Seconds delay() const = 0;
  /// Includes the wait for a frame on each side. Zero until it has been measured.
  [[nodiscard]] virtual Seconds round_trip() const = 0;
  /// True if the latest frame was a seek in a replay.
  [[nodiscard]] virtual bool has_jumped() const = 0;

 protected:
  ServerClock() = default;
};

}  // namespace mayfly
