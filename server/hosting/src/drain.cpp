#include "drain.h"

#include <spdlog/logger.h>

#include "hub.h"
#include "server_access.h"

namespace mayfly::detail {

Drain::Drain(Server& server, Duration time)
    : server_(server),
      time_(time),
      signals_(ServerAccess::network(server).watch_signals(stop_signals, [this] { hear_signal(); })),
      // Not in each frame, which a paused server does not run.
      steps_(server.scene().on<RenderScene>([this](const RenderScene& /*step*/) { stop_if_done(); })) {}

void Drain::hear_signal() {
  const TimePoint now = ServerAccess::network(server_).now();
  if (!deadline_) {
    server_.stop_admitting("the server shut down at its operator's request");
    if (time_ > Duration::zero()) {
      ServerAccess::logger(server_).info("draining for up to {} s; another signal stops the server at once",
                                         Seconds(time_).count());
    }
  }
  deadline_ = deadline_ ? now : now + time_;
  stop_if_done();
}

void Drain::stop_if_done() {
  if (!deadline_) return;
  const Monitor::Tick census = ServerAccess::hub(server_).census();
  if (census.players + census.reconnecting == 0 || ServerAccess::network(server_).now() >= *deadline_) server_.stop();
}

}  // namespace mayfly::detail
