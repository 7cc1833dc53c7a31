#include "drain.h"

#include <spdlog/logger.h>

#include "room/tick_processor.h"
#include "server/server_access.h"
#include "zone/join_world.h"

namespace mayfly::detail {

Drain::Drain(Server& server, Duration time)
    : server_(server),
      time_(time),
      signals_(ServerAccess::network(server).watch_signals(stop_signals, [this] { handle_signal(); })),
      // Checked on each step, because a paused server runs no frames.
      steps_(server.scene().on<RenderScene>([this](const RenderScene& /*step*/) { stop_if_done(); })) {}

void Drain::handle_signal() {
  const TimePoint now = ServerAccess::network(server_).now();
  if (!deadline_) {
    server_.stop_admitting("the server shut down at its operator's request");
    if (member_ != nullptr) member_->drain();
    if (time_ > Duration::zero()) {
      ServerAccess::logger(server_).info("draining for up to {} s; another signal stops the server at once",
                                         Seconds(time_).count());
    }
  }
  constexpr Duration longest_handover = std::chrono::seconds{20};
  handover_deadline_ = deadline_ ? now : now + std::max(time_, longest_handover);
  deadline_ = deadline_ ? now : now + time_;
  stop_if_done();
}

void Drain::stop_if_done() {
  if (!deadline_) return;
  const Monitor::Tick counts = ServerAccess::processor(server_).count_peers();
  const TimePoint now = ServerAccess::network(server_).now();
  if (counts.players + counts.reconnecting != 0 && now < *deadline_) return;
  if (member_ != nullptr && !member_->is_drained() && now < handover_deadline_) return;
  if (member_ != nullptr) member_->send_clients_away();
  server_.stop();
}

}  // namespace mayfly::detail
