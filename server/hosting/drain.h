#pragma once

#include <optional>

#include "mayfly/server.h"
#include "net/network.h"

namespace mayfly::detail {

/// Winds a server down on SIGTERM or SIGINT: nobody more gets in, and it stops once its players have left, the time is
/// up or a second signal comes.
class Drain {
 public:
  Drain(Server& server, Duration time);
  Drain(const Drain&) = delete;
  Drain& operator=(const Drain&) = delete;

 private:
  void handle_signal();
  void stop_if_done();

  Server& server_;
  Duration time_;
  std::optional<TimePoint> deadline_;
  Registration signals_;
  Subscription steps_;
};

}  // namespace mayfly::detail
