#include "recorded_server.h"

#include <algorithm>
#include <functional>

#include "mayfly/core/command_status.h"
#include "protocol/wire_authority.h"
#include "protocol/wire_enums.h"
#include "records.h"

namespace mayfly::detail {

bool RecordedServer::load(const capture::Keyframe& keyframe) {
  for (const capture::Joined& joined : keyframe.connections()) clients_[joined.client()].joined = joined;
  for (const capture::Call& call : keyframe.calls()) calls_[{call.client(), call.id()}] = call;
  PastValues values;
  return replica_.load(keyframe.world(), /*synchronized=*/true) && values.load(keyframe, replica_.rows()) &&
         follow_owners(keyframe.owners()) &&
         std::ranges::all_of(keyframe.views(),
                             std::bind_front(&RecordedServer::follow_view, this, std::cref(values))) &&
         std::ranges::all_of(keyframe.writers(), std::bind_front(&RecordedServer::follow_authority, this));
}

bool RecordedServer::apply(const capture::Record& record, const ChangeHandler& handle) {
  if (!record.has_server_tick()) return record.has_mark();
  const capture::ServerTick& tick = record.server_tick();
  const auto is_known = [](const capture::Answer& answer) { return is_wire_status(answer.status()); };
  const auto has_reason = [](const capture::Left& left) { return is_wire_reason(left.reason()); };
  if (!std::ranges::all_of(tick.answers(), is_known) || !std::ranges::all_of(tick.left(), has_reason)) return false;

  PastValues values;
  if (!values.copy_rows(tick, replica_.rows())) return false;
  follow_connections(tick);
  follow_commands(tick);
  // In the handler, since the tick may change the writer of an entity that it also removes.
  const auto follow = [&](const ChangeSet& changes) -> Result<> {
    if (changes.tick != tick.number() || changes.events().size() != tick.event_senders_size() ||
        (handle && !handle(changes)) || !follow_owners(tick.owners()) ||
        !std::ranges::all_of(tick.clients(), std::bind_front(&RecordedServer::follow_view, this, std::cref(values))) ||
        !std::ranges::all_of(tick.authority_changes(), std::bind_front(&RecordedServer::follow_authority, this)))
      return malformed_tick();
    return {};
  };
  return replica_.apply(tick.world(), std::cref(follow)).has_value();
}

void RecordedServer::save(capture::Keyframe& keyframe) {
  Replica& replica = replica_.rows();
  keyframe.set_world(encode_world(replica));
  for (const auto& [key, call] : calls_) *keyframe.add_calls() = call;
  add_writers(replica, keyframe);
  add_owners(replica, keyframe);

  PastValues values;
  for (const auto& [number, client] : clients_) {
    *keyframe.add_connections() = client.joined;
    capture::ClientTick& view = *keyframe.add_views();
    view.set_client(number);
    view.set_is_owed(client.is_owed);
    view.set_synchronized(client.synchronized);
    if (!client.interest.queries().empty()) *view.add_interest() = client.interest;
    client.view.save(view, values);
  }
  values.save(keyframe);
}

const RecordedServer::Client* RecordedServer::find(std::uint64_t client) const {
  const auto found = clients_.find(client);
  return found != clients_.end() ? &found->second : nullptr;
}

wire::Identity RecordedServer::identity_of(std::uint64_t client) const {
  if (const Client* present = find(client)) return present->joined.identity();
  if (const auto gone = just_left_.find(client); gone != just_left_.end()) return gone->second;
  wire::Identity server;
  server.set_name("server");
  server.add_attributes("server");
  return server;
}

void RecordedServer::follow_connections(const capture::ServerTick& tick) {
  just_left_.clear();
  for (const capture::Joined& joined : tick.joined()) clients_[joined.client()].joined = joined;
  for (const capture::Left& left : tick.left()) {
    if (const auto node = clients_.extract(left.client())) just_left_[left.client()] = node.mapped().joined.identity();
  }
  for (const capture::ClientTick& news : tick.clients()) {
    const auto found = clients_.find(news.client());
    if (found != clients_.end()) found->second.view.set_sees_all(news.sees_all(), replica_.rows());
  }
}

void RecordedServer::follow_commands(const capture::ServerTick& tick) {
  answered_.clear();
  for (const capture::Call& call : tick.calls()) (calls_[{call.client(), call.id()}] = call).clear_payload();
  for (const capture::Answer& answer : tick.answers()) {
    if (auto node = calls_.extract({answer.client(), answer.id()}))
      answered_.push_back({std::move(node.mapped()), answer});
  }
}

bool RecordedServer::follow_view(const PastValues& values, const capture::ClientTick& news) {
  const auto found = clients_.find(news.client());
  if (found == clients_.end()) return just_left_.contains(news.client());
  Client& client = found->second;
  client.is_owed = news.is_owed();
  client.synchronized = news.synchronized();
  for (const wire::Identity& identity : news.identity()) *client.joined.mutable_identity() = identity;
  for (const capture::GivenInterest& interest : news.interest()) client.interest = interest;
  return client.view.follow(news, values);
}

bool RecordedServer::follow_owners(const Pairs& owners) {
  Replica& replica = replica_.rows();
  const bool is_whole = each_pair(owners, [&replica](std::uint64_t entity, ServerId owner) {
    // An entity that came and went within the tick is in no record.
    if (const std::optional<std::uint32_t> slot = replica.slot_of(entity)) replica.set_owner(*slot, owner);
    return true;
  });
  replica.take_slots_with_new_owner();
  return is_whole;
}

bool RecordedServer::follow_authority(const capture::AuthorityChange& change) {
  const std::optional<RowRef> row = replica_.rows().find(change.entity(), change.component());
  if (!row || !is_wire_authority(change.state())) return false;
  if (static_cast<Authority>(change.state()) == Authority::Authoritative) {
    replica_.rows().info(*row).writer = PeerId{change.client()};
  }
  return true;
}

const capture::ClientTick* client_tick_of(const capture::ServerTick& tick, std::uint64_t client) {
  const auto found = std::ranges::find(tick.clients(), client, &capture::ClientTick::client);
  return found != tick.clients().end() ? &*found : nullptr;
}

void add_writers(Replica& replica, capture::Keyframe& keyframe) {
  for (const Table& table : replica.tables()) {
    for (std::uint32_t place = 0; place < table.place_count(); ++place) {
      if (table.info(place).writer == PeerId::Server) continue;
      capture::AuthorityChange& grant = *keyframe.add_writers();
      grant.set_client(static_cast<std::uint64_t>(table.info(place).writer));
      grant.set_entity(table.info(place).entity);
      grant.set_component(table.type().id);
      grant.set_state(static_cast<std::uint32_t>(Authority::Authoritative));
    }
  }
}

void add_owners(const Replica& replica, capture::Keyframe& keyframe) {
  for (std::uint32_t slot = 0; slot < replica.slot_count(); ++slot) {
    const EntityRecord& record = replica.record(slot);
    if (record.owner != 0) add_pair(*keyframe.mutable_owners(), record.id, record.owner);
  }
}

}  // namespace mayfly::detail
