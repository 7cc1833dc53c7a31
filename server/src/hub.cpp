#include "hub.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "core/printable.h"
#include "frame_check.h"

namespace mayfly::detail {

Hub::Hub(Scene& scene, const Network& network, const Schema& schema, const ServerOptions& options,
         const std::string& session_id, spdlog::logger& logger)
    : world_(scene.world()),
      replicator_(WorldAccess::replicator(world_)),
      options_(options),
      logger_(logger),
      replica_(SchemaAccess::model(schema)->with_position_precision(options.position_precision)),
      journal_(replica_),
      own_member_(world_),
      roster_{{PeerId::Server, &own_member_}},
      rulebook_(journal_),
      authorities_(journal_, roster_, options.handover_timeout,
                   {.is_announced =
                        [this](RowRef row) {
                          const SlotState* state = replicator_.projection().state_of(row);
                          return state != nullptr && state->announced;
                        },
                    .on_transfer = [this](RowRef row) { router_.holder_changed(row); },
                    .on_news = std::bind_front(&ServerRecorder::authority_changed, &recorder_)}),
      allotment_(journal_, roster_, rulebook_, authorities_),
      router_(journal_, roster_, rulebook_, authorities_, options.max_pending_requests,
              std::bind_front(&WorldCommands::execute, &world_commands_)),
      events_(journal_, replicator_),
      validators_(replicator_, logger),
      intake_(journal_, authorities_, router_, events_, validators_),
      host_(world_, journal_, roster_, authorities_, allotment_, router_, events_, logger),
      world_commands_(journal_, roster_, rulebook_, host_, allotment_),
      survey_(journal_, rulebook_, options.interest_cell_size),
      recorder_({options, session_id, scene, network, journal_, router_, sessions_}, SchemaAccess::model(schema),
                logger),
      dispatch_(survey_, roster_, events_, recorder_, options) {
  router_.set_witness(recorder_);
}

void Hub::admit(Doorway::Guest guest, TimePoint now) {
  if (!apply_login_policy(guest)) return;
  const Identity identity = guest.connection.value().identity;
  const Entity connection = world_.create_local(std::move(guest.connection.value()));
  Session& client = *sessions_.emplace_back(
      std::make_unique<Session>(guest.id, identity, connection, std::move(guest.stream), survey_));
  client.last_step = now;
  client.view().set_budget(options_.bytes_per_tick);
  changed_peers_.insert(client.id());
  roster_[client.id()] = &client;
  host_.client_joined(client);
  recorder_.joined(client);
  replicator_.post(connection, Connected{identity});
  logger_.info("{} joined from {}", printable(identity.name), client.stream().address());
}

void Hub::keep_alive(TimePoint now) {
  for (const auto& client : sessions_) client->stream().keep_alive(now);
}

void Hub::disconnect_all(const Disconnected& why) {
  for (const auto& client : sessions_) client->stream().close(why.reason, why.message);
}

Session* Hub::client_of(Entity connection) {
  const std::optional<PeerId> peer = host_.peer_of(connection);
  if (peer == PeerId::Server) misuse({"that is the server's own connection entity: use a client's"});
  return peer ? static_cast<Session*>(roster_.at(*peer)) : nullptr;
}

void Hub::set_attributes(Session& client, std::vector<std::string> attributes) {
  const Identity identity = with_own_attribute({client.identity()->name, std::move(attributes)});
  if (identity == *client.identity()) return;
  client.change_identity(identity);
  world_.write<Connection>(client.connection()).identity = identity;
  changed_peers_.insert(client.id());
}

void Hub::receive(capture::ServerTick::Cause cause, Seconds dt, TimePoint now) {
  replicator_.projection().set_tick(++tick_);
  recorder_.begin_tick(tick_, cause, dt, now);
  // What was done between frames goes first, under the authority that it was done with.
  host_.flush(now);
  for (const auto& client : sessions_) {
    receive_frames(*client, now);
    watch_for_stall(*client, now);
  }
  intake_.project_writes(replicator_.projection());

  std::erase_if(sessions_, [&](const std::unique_ptr<Session>& client) {
    const std::optional<Disconnected>& end = client->stream().end();
    if (!end) return false;
    recorder_.left(*client, *end);
    dismiss(*client, *end, now);
    return true;
  });
  router_.expire(now);
  authorities_.expire(now);
  review_authority(now);
  replicator_.calls().expire(now);
}

void Hub::send(TimePoint now) {
  host_.flush(now);
  review_authority(now);
  dispatch_.send(sessions_, tick_, now);
  recorder_.end_tick();
  for (const auto& client : sessions_) {
    if (client->draining && !authorities_.holds_any(client->id())) {
      client->stream().close(DisconnectReason::ClientLeft, "the client has drained");
    }
  }
}

bool Hub::apply_login_policy(const Doorway::Guest& guest) {
  if (options_.second_login == SecondLogin::Allow) return true;
  const auto first = std::ranges::find_if(sessions_, [&](const std::unique_ptr<Session>& client) {
    return client->identity()->name == guest.connection.value().identity.name && !client->stream().end();
  });
  if (first == sessions_.end()) return true;
  if (options_.second_login == SecondLogin::Refuse) {
    guest.stream->close(DisconnectReason::Refused, "this identity is connected already");
    return false;
  }
  (*first)->stream().close(DisconnectReason::Replaced, "this identity has connected again");
  return true;
}

void Hub::receive_frames(Session& client, TimePoint now) {
  MessageStream& stream = client.stream();
  while (const std::optional<WireMessage> message = stream.receive()) {
    client.last_step = now;
    ServerRecorder::stepped(client);
    if (message->kind == MessageKind::Pulse) continue;

    const std::string_view fault = message->parse(MessageKind::PeerFrame, frame_)
                                       ? find_fault(frame_, client.id(), replica_.model(), router_)
                                       : "a malformed message";
    if (!fault.empty()) {
      stream.close(DisconnectReason::ProtocolError, "the client sent " + std::string(fault));
      return;
    }
    ServerRecorder::heard(client, message->body);
    intake_.apply(client, frame_, now);
    if (frame_.drain() && !std::exchange(client.draining, true)) changed_peers_.insert(client.id());
  }
}

void Hub::watch_for_stall(Session& client, TimePoint now) {
  // Only workers send pulses, so the wait starts when a client becomes one.
  if (!client.is_worker()) client.last_step = now;
  const bool stalled = now - client.last_step >= options_.worker_timeout;
  if (std::exchange(client.stalled, stalled) == stalled) return;
  logger_.warn("{} {} stepping", printable(client.identity()->name), stalled ? "has stopped" : "is again");
  allotment_.review_peer(client.id(), now);
  if (stalled) authorities_.revoke_all(client.id());
}

void Hub::review_authority(TimePoint now) {
  for (const PeerId peer : std::exchange(changed_peers_, {})) allotment_.review_peer(peer, now);
  allotment_.review_touched(now);
  allotment_.continue_sharing(now);
}

void Hub::dismiss(const Session& client, const Disconnected& why, TimePoint now) {
  router_.forget_caller(client.id());
  roster_.erase(client.id());
  host_.client_left(client);
  allotment_.review_peer(client.id(), now);
  authorities_.revoke_all(client.id());
  world_commands_.forget(client.id());
  survey_.interests.forget(client.id());
  replicator_.post(client.connection(), why);
  replicator_.projection().retire(client.connection());

  const bool is_orderly = why.reason == DisconnectReason::ClientLeft || why.reason == DisconnectReason::ServerShutDown;
  logger_.log(is_orderly ? spdlog::level::info : spdlog::level::warn, "{} is gone: {}",
              printable(client.identity()->name), why.message);
}

}  // namespace mayfly::detail
