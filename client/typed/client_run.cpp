// The part of Client that runs frames and waits between them.
#include <algorithm>

#include "base/then.h"
#include "client_impl.h"

namespace mayfly {

using namespace detail;  // NOLINT(google-build-using-namespace): it implements the public class with detail's

Result<> Client::Impl::run(const std::function<bool()>& done, bool may_connect) {
  if (done && done()) return {};
  Registration signals;
  if (options_.handle_signals) {
    const auto lock = connector_.lock();
    signals = connector_.network().watch_signals(stop_signals, [this] { stop(); });
  }
  if (may_connect && state() == ClientState::Disconnected) {
    if (Result<> started = connect(options_.url, options_.join_payload); !started) return started;
  }
  bool is_done = false;
  bool was_stopped = false;
  run_then([&] { is_done = step_until(done); },
           [&] {
             was_stopped = std::exchange(stopping_, false);
             if (!is_done) stop_requested_ = false;
           });
  if (is_done) return {};
  if (done && was_stopped) return Error{ErrorCode::Stopped, "this client was told to stop"};
  return done && outcome_ ? Error{ErrorCode::ConnectionLost, "the connection ended in good order, but too soon"}
                          : outcome_;
}

void Client::Impl::wait(Duration duration) {
  const auto lock = connector_.lock();
  Network& network = connector_.network();
  const TimePoint deadline = network.now() + duration;
  do {
    network.poll_until(std::min(deadline, network.now() + keep_alive_period));
    connector_.poll();
  } while (network.now() < deadline);
}

bool Client::Impl::step_until(const std::function<bool()>& done) {
  Loop& loop = scene_.loop();
  while (true) {
    if (stop_requested_.exchange(false)) {
      const bool is_first_stop = !std::exchange(stopping_, true);
      const bool drains = is_first_stop && is_worker() && !loop.paused();
      drains ? drain() : disconnect();
    }
    // Systems get one more frame, to see Disconnected and perhaps to connect again.
    if (end_unseen_) LoopAccess::force_frame(loop);
    scene_.step();
    if (done && !stopping_ && done()) return true;
    if (loop.paused() && is_link_broken()) receive_ticks();
    if (state() == ClientState::Disconnected && (!end_unseen_ || loop.paused())) return false;
    if (!end_unseen_ || loop.paused()) wait(loop.time_to_next_step(loop.now()));
  }
}

bool Client::Impl::is_link_broken() const {
  const auto lock = connector_.lock();
  return connector_.stream() != nullptr && connector_.stream()->is_broken();
}

bool Client::Impl::is_worker() const {
  const auto lock = connector_.lock();
  return replayer_ == nullptr && session_.is_worker();
}

void Client::require_able_to_ask() {
  if (scene().in_frame()) misuse({"ask() runs frames, so it cannot be called in one: use World::request()"});
  if (scene().loop().paused() || replay() != nullptr)
    misuse({"no response would come: the client is paused or replaying"});
}

void Client::run_for_response(const std::function<bool()>& has_come) {
  // With no connection a run is one step, and the response is in the frame after the request's.
  while (!has_come()) {
    require_able_to_ask();
    if (state() == ClientState::Disconnected) LoopAccess::force_frame(scene().loop());
    std::ignore = impl_->run(has_come, /*may_connect=*/false);
  }
}

}  // namespace mayfly
