// The part of TickProcessor that admits clients, reads their frames and removes them.
#include <spdlog/logger.h>
#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "base/printable.h"
#include "tick_processor.h"

namespace mayfly::detail {
namespace {

/// Converts each request's deadline to the time remaining, which unlike a deadline is still valid in a re-run.
void apply_deadlines(wire::PeerFrame& frame, SessionClocks& clocks, TimePoint now) {
  const std::uint64_t now_ms = clocks.own_ms(now);
  for (wire::Request& request : *frame.mutable_requests()) {
    if (request.deadline_ms() == 0) continue;
    // Add 1 ms, since the deadline was rounded down.
    const std::uint64_t left = request.deadline_ms() > now_ms ? request.deadline_ms() - now_ms + 1 : 0;
    request.set_timeout_ms(static_cast<std::uint32_t>(std::min<std::uint64_t>(left, request.timeout_ms())));
    request.clear_deadline_ms();
    if (left == 0) clocks.send_reading_soon();
  }
}

void disconnect(RoomPeer& client, const Disconnected& why) {
  client.as_own_client() != nullptr ? client.as_own_client()->stream().close(why) : client.kick(why);
}

}  // namespace

void TickProcessor::admit(PendingConnection pending, TimePoint now) {
  admit_waiting(now);
  if (!apply_login_policy(pending)) return;
  if (follows_logout(pending)) {
    waiting_.push_back(std::move(pending));
    waiting_since_ = tick_;
    return;
  }
  const Identity identity = pending.connection.value().identity;
  const Entity connection = world_.create_local(std::move(pending.connection.value()));
  RemotePeer& client = *clients_.emplace_back(
      std::make_unique<RemotePeer>(pending.id, identity, connection, std::move(pending.stream), context_));
  client.last_step = now;
  client.has_rejoined = pending.rejoins;
  client.takes_datagrams =
      pending.takes_datagrams && std::ranges::any_of(replica_.model().components(), &ComponentType::is_latest);
  client.view().set_budget(options_.bytes_per_tick);
  changed_peers_.insert(client.id());
  peer_table_[client.id()] = &client;
  host_.client_joined(client);
  recorder_.joined(client);
  logger_.info("{} joined from {}", printable(identity.name), client.stream().address());
}

bool TickProcessor::apply_login_policy(const PendingConnection& pending) {
  if (options_.second_login == SecondLogin::Allow) return true;
  const auto found = std::ranges::find_if(peer_table_, [&](const auto& entry) {
    const RemotePeer* own = entry.second->as_own_client();
    return !is_server(entry.first) && entry.second->identity()->name == pending.connection.value().identity.name &&
           (own == nullptr || !own->stream().end());
  });
  if (found == peer_table_.end()) return true;
  RoomPeer& first = *found->second;
  if (options_.second_login == SecondLogin::Refuse && !first.is_reconnecting()) {
    if (monitor_ != nullptr) monitor_->connection_refused(DisconnectReason::Refused);
    pending.stream->close(DisconnectReason::Refused, "this identity is connected already");
    return false;
  }
  const Disconnected replaced{DisconnectReason::Replaced, "this identity has connected again"};
  const bool yields = pending.rejoins && !first.is_reconnecting();
  yields ? pending.stream->close(replaced) : disconnect(first, replaced);
  return !yields;
}

bool TickProcessor::follows_logout(const PendingConnection& pending) {
  const std::string& name = pending.connection.value().identity.name;
  return host_.is_logging_out(name) || std::ranges::any_of(clients_, [&](const std::unique_ptr<RemotePeer>& client) {
           return client->stream().end() && client->identity()->name == name && host_.has_keyed_tie(client->id());
         });
}

void TickProcessor::admit_waiting(TimePoint now) {
  if (waiting_.empty() || waiting_since_ == tick_) return;
  for (PendingConnection& pending : std::exchange(waiting_, {})) admit(std::move(pending), now);
}

void TickProcessor::give_up_entity(std::uint64_t entity, const std::string& name) {
  const std::optional<std::uint32_t> slot = replica_.slot_of(entity);
  if (!slot || replica_.record(*slot).owner != 0 || host_.key_of(entity).empty()) return;
  // A logout unloads the entity in its own time, after the player's last requests.
  bool awaits_logout = false;
  for (const PeerId peer : ties_.peers_of(entity)) {
    RoomPeer* client = peer_table_.contains(peer) ? peer_table_.at(peer) : nullptr;
    if (client != nullptr && client->identity()->name != name) continue;
    awaits_logout = true;
    if (client != nullptr && (options_.second_login != SecondLogin::Refuse || client->is_reconnecting()))
      disconnect(*client, {DisconnectReason::Replaced, "this identity has connected again, in another room"});
  }
  if (!awaits_logout) host_.unload_entity(entity).value();
}

bool TickProcessor::is_in_play(std::uint64_t entity, const std::string& name) const {
  return std::ranges::any_of(clients_, [&](const std::unique_ptr<RemotePeer>& client) {
    return client->identity()->name == name && !client->reconnecting &&
           std::ranges::count(ties_.peers_of(entity), client->id()) != 0;
  });
}

void TickProcessor::receive_frames(RemotePeer& client, TimePoint now) {
  MessageStream& stream = client.stream();
  stream.throttle.set_disabled(client.is_worker());
  // Do not wait for a worker to resume, since others can take over its work.
  if (client.is_worker() && stream.is_suspended()) stream.give_up();
  while (const std::optional<WireMessage> message = stream.receive()) {
    client.last_step = now;
    ServerRecorder::stepped(client);
    if (message->kind == MessageKind::Pulse) continue;

    wire::PeerFrame* frame = frames_.parse(client, *message);
    if (frame == nullptr) return;
    apply_deadlines(*frame, stream.clocks(), now);
    const bool is_edited = !frame->requests().empty() && recorder_.is_active();
    ServerRecorder::received_frame(client, is_edited ? frame->SerializeAsString() : message->body);
    if (!zone_ || !zone_->forward(client, *frame, now)) {
      client.acknowledge_frame();
      frame_applier_.apply(client, *frame, now, [&client](const wire::Write& write, const std::string& reason) {
        client.refuse(write.entity(), write.component(), reason);
      });
    }
    if (!frame->writes().empty() &&
        client.writer_interval.note_write(tick_, std::chrono::milliseconds{frame->pause_ms()}, context_.tick_duration))
      retimed_peers_.push_back(client.id());
    if (frame->drain() && !std::exchange(client.draining, true)) changed_peers_.insert(client.id());
  }
}

void TickProcessor::probe_link(RemotePeer& client, TimePoint now) {
  if (!measures_links_ && !recorder_.is_recording() && monitor_ == nullptr) return;
  const std::chrono::milliseconds period{measures_links_ ? 250 : recorder_.is_recording() ? 500 : 2000};
  const std::optional<Duration> round_trip = client.stream().measure_round_trip(now, period);
  if (recorder_.is_recording()) client.recorded.round_trip = round_trip;
  if (round_trip && monitor_ != nullptr) monitor_->round_trip(*round_trip);
  if (round_trip && measures_links_) client.link_meter.add(*round_trip, client.stream().count_packets());
}

void TickProcessor::follow_link(RemotePeer& client) {
  const MessageStream& stream = client.stream();
  if (stream.end() || std::exchange(client.reconnecting, stream.is_suspended()) == stream.is_suspended()) return;
  world_.write<Connection>(client.connection()).reconnecting = client.reconnecting;
  if (client.reconnecting) {
    logger_.info("{} has lost its link", printable(client.identity()->name));
  } else {
    logger_.info("{} is back, from {}", printable(client.identity()->name), stream.address());
  }
}

void TickProcessor::watch_for_stall(RemotePeer& client, TimePoint now) {
  // Only workers send pulses, so the stall timer starts when a client becomes a worker.
  if (!client.is_worker()) client.last_step = now;
  const bool stalled = now - client.last_step >= options_.worker_timeout;
  if (std::exchange(client.stalled, stalled) == stalled) return;
  logger_.warn("{} {} stepping", printable(client.identity()->name), stalled ? "has stopped" : "is again");
  balancer_.review_peer(client.id(), now);
  if (stalled) authorities_.revoke_all(client.id());
}

void TickProcessor::remove_peer(const RoomPeer& client, TimePoint now) {
  router_.forget_caller(client.id(), now);
  peer_table_.erase(client.id());
  host_.client_left(client);
  balancer_.review_peer(client.id(), now);
  authorities_.revoke_all(client.id());
  world_commands_.forget(client.id());
  context_.interests.forget(client.id());
  replicator_.projection().retire(client.connection());
}

void TickProcessor::remove_client(const RemotePeer& client, const Disconnected& why, TimePoint now) {
  if (monitor_ != nullptr) monitor_->disconnected(why.reason);
  remove_peer(client, now);
  replicator_.post(client.connection(), why);

  const bool is_orderly = why.reason == DisconnectReason::ClientLeft || why.reason == DisconnectReason::ServerShutDown;
  logger_.log(is_orderly ? spdlog::level::info : spdlog::level::warn, "{} is gone: {}",
              printable(client.identity()->name), ensure_printable(why.message));
}

}  // namespace mayfly::detail
