#pragma once

#include <cstdint>

#include "mayfly/core/time.h"

namespace mayfly {

/// A client's estimate of the server's time. Ticks have fractions here: 10.5 is halfway from the state after tick 10 to
/// that after tick 11. It follows the client's frames, so a replay gives the same figures.
class ServerClock {
 public:
  ServerClock(const ServerClock&) = delete;
  ServerClock& operator=(const ServerClock&) = delete;
  virtual ~ServerClock() = default;

  [[nodiscard]] virtual Seconds tick_duration() const = 0;
  /// Where the server is now.
  [[nodiscard]] virtual double present_tick() const = 0;
  /// The latest of which anything has come. A datagram can put it ahead of Client::server_tick().
  [[nodiscard]] virtual std::uint64_t newest_tick() const = 0;
  /// What the latest Draw pass showed of remote entities. Send it with a shot, for HistorySystem::at().
  [[nodiscard]] virtual double view_tick() const = 0;
  /// How long a tick usually waits between arriving and being shown. It grows and shrinks with the jitter.
  [[nodiscard]] virtual Seconds delay() const = 0;
  /// It includes the wait for a frame on each side, and is zero until it has been measured.
  [[nodiscard]] virtual Seconds round_trip() const = 0;
  /// Whether the latest frame was a replay's seek.
  [[nodiscard]] virtual bool has_jumped() const = 0;

 protected:
  ServerClock() = default;
};

}  // namespace mayfly
