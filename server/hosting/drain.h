#pragma once

#include <optional>

#include "mayfly/server.h"
#include "net/network.h"

namespace mayfly::detail {

class WorldMember;

/// Graceful shutdown on SIGTERM or SIGINT. The server refuses new clients, and stops when its players have left, the
/// drain time is over, or a second signal arrives.
class Drain {
 public:
  Drain(Server& server, Duration time);
  Drain(const Drain&) = delete;
  Drain& operator=(const Drain&) = delete;

  /// The server then also waits until the others have its entities.
  void hand_over_first(WorldMember& member) { member_ = &member; }

 private:
  void handle_signal();
  void stop_if_done();

  Server& server_;
  Duration time_;
  WorldMember* member_ = nullptr;
  std::optional<TimePoint> deadline_;
  TimePoint handover_deadline_{};
  Registration signals_;
  Subscription steps_;
};

}  // namespace mayfly::detail
