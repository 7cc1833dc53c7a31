#include "hub.h"

#include <spdlog/logger.h>

#include <optional>
#include <utility>

#include "core/printable.h"
#include "frame_check.h"

namespace mayfly::detail {

Hub::Hub(World& world, const Schema& schema, const ServerOptions& options, spdlog::logger& logger)
    : world_(world),
      replicator_(WorldAccess::replicator(world)),
      options_(options),
      logger_(logger),
      replica_(SchemaAccess::model(schema)->with_position_precision(options.position_precision)),
      journal_(replica_),
      own_member_(world),
      roster_{{PeerId::Server, &own_member_}},
      authorities_(replica_, roster_, options.handover_timeout, [this](RowRef row) { router_.holder_changed(row); }),
      router_(replica_, roster_, authorities_, options.max_pending_requests),
      events_(replicator_),
      validators_(replicator_, logger),
      intake_(journal_, authorities_, router_, events_, validators_),
      host_(world, journal_, roster_, authorities_, router_, events_, logger) {}

void Hub::admit(Doorway::Guest guest) {
  const Identity identity = guest.connection.value().identity;
  const Entity connection = world_.create_local(std::move(guest.connection.value()));
  Session& client = *sessions_.emplace_back(
      std::make_unique<Session>(guest.id, identity, connection, std::move(guest.stream), journal_));
  roster_[client.id()] = &client;
  host_.client_joined(client);
  replicator_.post(connection, Connected{identity});
  logger_.info("{} joined from {}", printable(identity.name), client.stream().address());
}

void Hub::keep_alive(TimePoint now) {
  for (const auto& client : sessions_) client->stream().keep_alive(now);
}

void Hub::disconnect_all(const Disconnected& why) {
  for (const auto& client : sessions_) client->stream().close(why.reason, why.message);
}

void Hub::receive(TimePoint now) {
  replicator_.projection().set_tick(++tick_);
  // What was done between frames goes first, under the authority that it was done with.
  host_.flush(now);
  for (const auto& client : sessions_) receive_frames(*client, now);
  intake_.project_writes(replicator_.projection());

  std::erase_if(sessions_, [this](const std::unique_ptr<Session>& client) {
    const std::optional<Disconnected>& end = client->stream().end();
    if (end) dismiss(*client, *end);
    return end.has_value();
  });
  router_.expire(now);
  authorities_.expire(now);
}

void Hub::send(TimePoint now) {
  host_.flush(now);
  encoder_.encode_changes(journal_, changes_);
  wire::Tick header;
  header.set_number(tick_);
  const std::string number = header.SerializeAsString();

  std::optional<std::string> snapshot;
  for (const auto& client : sessions_) {
    if (!client->has_world() && !snapshot) TickEncoder::encode_snapshot(journal_, snapshot.emplace());
    const std::string& state = client->has_world() ? changes_ : snapshot.value();
    client->send_tick({number, state, events_.gather(*client)}, options_.max_queued_bytes);
  }
  events_.clear();
  journal_.end_tick();
}

void Hub::receive_frames(Session& client, TimePoint now) {
  MessageStream& stream = client.stream();
  while (const std::optional<WireMessage> message = stream.receive()) {
    const std::string_view fault = message->parse(MessageKind::PeerFrame, frame_)
                                       ? find_fault(frame_, client.id(), replica_.model(), router_)
                                       : "a malformed message";
    if (fault.empty()) {
      intake_.apply(client, frame_, now);
    } else {
      stream.close(DisconnectReason::ProtocolError, "the client sent " + std::string(fault));
    }
  }
}

void Hub::dismiss(const Session& client, const Disconnected& why) {
  router_.forget_caller(client.id());
  roster_.erase(client.id());
  host_.client_left(client);
  authorities_.forget_peer(client.id());
  replicator_.post(client.connection(), why);
  replicator_.projection().retire(client.connection());

  const bool is_orderly = why.reason == DisconnectReason::ClientLeft || why.reason == DisconnectReason::ServerShutDown;
  logger_.log(is_orderly ? spdlog::level::info : spdlog::level::warn, "{} is gone: {}",
              printable(client.identity()->name), why.message);
}

}  // namespace mayfly::detail
