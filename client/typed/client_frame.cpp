// The part of Client that receives before a frame, and sends after it.
#include <algorithm>

#include "base/printable.h"
#include "client_impl.h"
#include "connector/outcome.h"
#include "log/logger.h"

namespace mayfly {

using namespace detail;  // NOLINT(google-build-using-namespace): it implements the public class with detail's

void Client::Impl::keep_alive() {
  const auto lock = connector_.lock();
  connector_.poll();
  recorder_.poll();
}

void Client::Impl::receive(Frame& frame) {
  const auto lock = connector_.lock();
  recorder_.poll();
  FrameTiming timing;
  if (pacer() != nullptr) {
    replayer_->begin_frame(frame);
    timing = replayer_->timing();
    notice_end_of_replay();
  } else {
    receive_ticks();
    replicator_.outgoing_requests().expire(connector_.network().now());
    const std::uint64_t interruptions = LoopAccess::interruptions(scene_.loop());
    timing = {replayer_ ? Duration{} : session_.measure_round_trip(),
              std::exchange(interruptions_, interruptions) != interruptions};
  }
  end_unseen_ = false;
  if (ChangeApplier* applier = client_world_.applier()) applier->begin_frame();
  session_.advance_clock(frame.dt, timing);
  // An engine's own loop has no Draw pass to set the view.
  if (frame.in_engine_loop) session_.set_view(1);
  recorder_.frame_started(frame.dt, timing);
}

void Client::Impl::send() {
  transmit();
  session_.end_frame();
  recorder_.frame_ended();
}

void Client::Impl::receive_ticks() {
  const auto lock = connector_.lock();
  // Send changes made between frames first, before new ticks can change the authority that they were made with.
  transmit();
  connector_.poll();
  // A frame never mixes two connections, so if it has both Connected and Disconnected, they happened in that order.
  MessageStream* stream = connector_.stream();
  if (stream == nullptr || end_unseen_) return;
  session_.receive({.on_join = [this] { handle_join(); },
                    .on_changes = [this](const ChangeSet& changes) { return apply(changes); },
                    .is_full = [this] { return client_world_.applier()->is_frame_full(); }});
  if (const std::optional<Disconnected> end = stream->end()) {
    handle_disconnect(*end);
  } else if (client_world_.has_joined()) {
    client_world_.set_reconnecting(stream->is_suspended());
  }
}

Result<> Client::Impl::apply(const ChangeSet& changes) {
  Result<> applied = client_world_.applier()->apply(changes);
  // The session rejects a tick that has exceeded the budget, even if all of it was applied.
  if (!applied || session_.replica()->budget().is_exceeded()) return applied;
  recorder_.received(changes);
  for (const wire::Refusal& refusal : changes.refusals()) {
    const ComponentType* type = changes.replica->model().find_component(refusal.component());
    if (type == nullptr || refusal.reason().empty() || !log_limiter_.take_line(connector_.network().now())) continue;
    logger_->warn("the server refused a write to {} of entity {}: {}", printable(type->name), refusal.entity(),
                  printable(refusal.reason()));
  }
  return applied;
}

void Client::Impl::send_frame() {
  Outbox& outbox = replicator_.outbox();
  if (client_world_.has_joined()) client_world_.collect_writes();
  if (!client_world_.has_joined() || outbox.empty()) return session_.pulse();
  recorder_.sent(session_.send(outbox.frame));
  outbox.frame.Clear();
}

void Client::Impl::transmit() {
  const auto lock = connector_.lock();
  const Disconnected left = client_left();
  const bool is_leaving = std::exchange(leaving_, false);
  if (replayer_) {
    replayer_->end_frame();
    is_leaving ? end_replay(left, {}) : notice_end_of_replay();
  } else if (MessageStream* stream = connector_.stream()) {
    if (is_leaving) {
      // Drop requests made after disconnect(), which then fail with Disconnected. Those in a group are sent with its
      // writes.
      auto& requests = *replicator_.outbox().frame.mutable_requests();
      const auto later = requests.begin() + std::min(requests_before_leaving_, requests.size());
      requests.erase(
          std::remove_if(later, requests.end(), [](const wire::Request& request) { return request.group() == 0; }),
          requests.end());
    }
    send_frame();
    if (!is_leaving) return;
    stream->close(left);
    handle_disconnect(left);
  } else {
    replicator_.discard_frame();
    replicator_.outgoing_requests().resolve_all(CommandStatus::Disconnected, "this client is not connected");
  }
  open_next();
}

}  // namespace mayfly
