// The part of WorldHost that ties entities to clients, and handles their logins and logouts.
#include <spdlog/logger.h>

#include "base/printable.h"
#include "base/then.h"
#include "player_restorer.h"
#include "world_host.h"

namespace mayfly::detail {

void WorldHost::tie(std::uint64_t entity, Entity connection) {
  require_own(entity, "tie");
  const PeerId peer = peer_of(connection).value_or(departed_peer);
  if (!groups().is_open()) return set_tie(entity, peer);
  groups().on_commit(
      [this, handle = projection_.entity_with(entity), peer] { set_tie(projection_.id_of(handle), peer); });
}

void WorldHost::set_tie(std::uint64_t entity, PeerId peer) {
  ties_.remove_all(entity);
  add_tie(entity, peer);
}

void WorldHost::add_tie(std::uint64_t entity, PeerId peer) {
  if (peer != PeerId::Server) ties_.add(entity, peer);
  journal_.touch(replica_.entities().at(entity));
  if (peer == departed_peer) departed_.try_emplace(peer);
}

bool WorldHost::is_logging_out(const std::string& name) {
  return std::ranges::any_of(departed_,
                             [&](const auto& client) { return client.second == name && has_keyed_tie(client.first); });
}

bool WorldHost::has_keyed_tie(PeerId client) {
  return std::ranges::any_of(ties_.entities_of(client),
                             [this](std::uint64_t entity) { return !key_of(entity).empty(); });
}

std::optional<Entity> WorldHost::spawn_or_restore(Entity connection, const std::function<Entity()>& spawn) {
  RoomPeer& client = *peer_table_.at(peers_.at(connection));
  Logins::Login& login = logins_.at(client.id());
  if (login.awaits_store) return std::nullopt;
  // A function that makes up a new key each time would otherwise never finish.
  constexpr int max_acquisitions = 4;
  PlayerRestorer restorer(world_, *this, journal_, saved_, [&login](const std::string& key) {
    return login.acquisition_count < max_acquisitions || login.requested_keys.contains(key);
  });
  const bool has_store_failed = login.error.has_value();
  Result<std::optional<Entity>> player = login.error.value_or(Error{});
  restorer_ = &restorer;
  run_then([&] { login.error ? void() : void(player = restorer.run(spawn)); },
           [&] {
             restorer_ = nullptr;
             player && !*player ? void(login.must_retry = true) : logins_.finish(client.id());
           });
  if (std::vector<std::string> keys = restorer.keys_to_acquire(); player && !keys.empty()) {
    login.awaits_store = true;
    ++login.acquisition_count;
    login.requested_keys.insert(keys.begin(), keys.end());
    entity_store()->load({0, std::move(keys), client.id(), std::nullopt, client.identity()->name, client.has_rejoined});
  }
  if (player) return *player;

  logger_.error("the character of {} was not loaded: {}", printable(client.identity()->name), player.error().message);
  // A shared store's failures pass, as when another room still has the character.
  client.kick({has_store_failed ? DisconnectReason::Unavailable : DisconnectReason::Kicked,
               "the server could not load your character"});
  // The client has no character and so no queries. Filter it, or its last tick would show it the whole world.
  interests_.filter(client.id());
  return Entity{};
}

void WorldHost::client_joined(const RoomPeer& client) {
  peers_[client.connection()] = client.id();
  const bool gets_character = player_system_count_ != 0 && !client.is_worker();
  logins_.add(client, gets_character && saved_.is_shared());
}

void WorldHost::client_left(const RoomPeer& client) {
  peers_.erase(client.connection());
  logins_.remove(client);
  departed_[client.id()] = client.identity()->name;
}

void WorldHost::remove_tied_entities() {
  std::erase_if(departed_, [this](const auto& client) {
    if (router_.awaits_worker(client.first)) return false;
    // Children first, so that a child's own tie decides what becomes of it, as it does after a crash.
    std::vector<std::uint64_t> entities = ties_.entities_of(client.first);
    std::ranges::sort(entities, {}, [this](std::uint64_t id) {
      return std::pair(-hierarchy_.depth_of(replica_.entities().at(id)), id);
    });
    for (const std::uint64_t entity : entities) {
      if (replica_.slot_of(entity)) end_tie(entity, client.first, client.second);
    }
    return true;
  });
  end_requests_to_dropped_rows();
}

void WorldHost::end_tie(std::uint64_t entity, PeerId peer, const std::string& name) {
  ties_.remove(entity, peer);
  journal_.touch(replica_.entities().at(entity));
  if (ties_.is_tied(entity) || replica_.record(replica_.entities().at(entity)).owner != 0) return;
  if (!replica_.find(entity, component_id<Persistent>)) return remove_entity(entity, RemovalReason::Deleted);
  const std::string key = key_of(entity);
  // An entity without a key could not be loaded again, so it stays in the world.
  if (key.empty()) return;
  // An anonymous name is never reused, so keeping its entities in memory would be a leak.
  const bool is_anonymous_entity = entity_store() == nullptr &&
                                   name == anonymous_name(static_cast<std::uint64_t>(peer)) &&
                                   key.find(name) != std::string::npos;
  remove_entity(entity, is_anonymous_entity ? RemovalReason::Deleted : RemovalReason::Unloaded);
}

}  // namespace mayfly::detail
