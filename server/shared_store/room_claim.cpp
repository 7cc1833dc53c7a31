#include "room_claim.h"

#include <algorithm>
#include <map>

#include "entity_references.h"
#include "lease_table.h"

namespace mayfly::detail {
namespace {

/// Rooms' own ids start above this, so that a world file can grow without meeting the ids of saved players.
constexpr std::uint64_t room_id_floor = 1'000'000;

class Claimer {
 public:
  Claimer(StoreTables& tables, LeaseRegistry& registry, const SchemaModel& model, const RoomClaim& claim)
      : tables_(tables),
        database_(tables.database()),
        registry_(registry),
        leases_(tables, registry),
        model_(model),
        claim_(claim) {}

  RoomStart run(std::uint32_t data_version) {
    tables_.lock(StoreTables::Lock::RoomName, hash_of(claim_.name));
    if (leases_.host_of(database_.number("SELECT epoch FROM leases WHERE room = ?", room_)) != 0)
      return {RoomStart::Conflict::NameTaken};
    if (claim_.name.empty() && is_world_shared()) return {RoomStart::Conflict::NameTaken};
    const std::optional<std::string> stored_type = find_stored_type();
    // Otherwise any client could open a restricted room's entities in a room of another type.
    if (stored_type.value_or(claim_.type) != claim_.type && !claim_.has_fixed_name)
      return {RoomStart::Conflict::OtherType};
    if (stored_type.value_or(claim_.type) != claim_.type) tables_.note_used_room(claim_.name, claim_.type);
    start_.name = claim_.name;
    start_.type = claim_.type;
    start_.lease = registry_.add();
    const std::uint64_t epoch = start_.lease->epoch();
    database_.run("INSERT INTO leases (epoch, room, host) VALUES (?, ?, ?)", epoch, room_, registry_.host());
    start_.is_new = !stored_type;
    load_entities();
    const std::vector<const WorldSeed::Entity*> wanted = choose_from_seed();

    // From here on all claims take turns, so that each sees the rooms of the ones before.
    tables_.lock(StoreTables::Lock::Summary);
    if (tables_.summary().data_version != data_version)
      throw StoreError(ErrorCode::SchemaMismatch,
                       "the store " + tables_.name() + " has been migrated by another build");
    if (has_unknown_room()) {
      leases_.revoke(epoch);
      return {RoomStart::Conflict::UnknownRoom};
    }
    const std::uint64_t floor = std::max(claim_.seed->last_id(), claim_.name.empty() ? 0 : room_id_floor);
    start_.ids = leases_.take_ids(wanted.size() + id_block_size, floor);
    place(wanted);
    return std::move(start_);
  }

 private:
  bool is_world_shared() {
    std::vector<std::uint64_t> epochs;
    for (auto rows = database_.query("SELECT epoch FROM leases WHERE room > ?", Database::Text{zone_lease_prefix});
         rows.next();)
      epochs.push_back(rows.number(0));
    return std::ranges::any_of(epochs, [this](std::uint64_t epoch) { return leases_.host_of(epoch) != 0; });
  }

  std::optional<std::string> find_stored_type() {
    Database::Rows row = database_.query("SELECT type FROM rooms WHERE name = ?", room_);
    return row.next() ? std::optional<std::string>(row.bytes(0)) : std::nullopt;
  }

  void load_entities() {
    database_.run("UPDATE entities SET holder = ? WHERE room = ? AND loaded = 1", start_.lease->epoch(), room_);
    for (StoredEntity& entity : tables_.find_where("room = ? AND (loaded = 1 OR local_id <> 0)", room_)) {
      if (const Placement& placement = entity.placement; placement.local_id != 0) {
        start_.local_entities[placement.local_id] = {entity.id, placement.local_name};
        stored_names_[placement.local_name] = placement.local_id;
      }
      if (!entity.is_loaded()) continue;
      if (const ComponentType* type = find_unreadable(entity.values, model_)) {
        throw StoreError(ErrorCode::SchemaMismatch, "the schema does not match the store " + tables_.name() + ": " +
                                                        type->name + " of entity " + std::to_string(entity.id) +
                                                        " does not decode");
      }
      entity.id = entity.id_in_room();
      start_.stored.push_back(std::move(entity));
    }
  }

  /// A key names one entity in the whole fleet, so only one room may create it.
  void claim_unused_keys() {
    std::multimap<std::uint32_t, std::string> by_hash;
    for (const WorldSeed::Entity& entity : claim_.seed->entities) {
      for (const std::string& key : entity.keys) by_hash.emplace(hash_of(key), key);
    }
    for (const auto& [hash, key] : by_hash) {
      tables_.lock(StoreTables::Lock::Key, hash);
      if (leases_.is_claimed_by_other(key, start_.lease->epoch()) || tables_.id_of_key(key) != 0) continue;
      if (database_.number("SELECT count(*) FROM seeded_keys WHERE key = ?", Database::Text{key}) != 0) continue;
      leases_.claim_key(key, start_.lease->epoch());
      start_.claimed_keys.insert(key);
    }
  }

  std::vector<const WorldSeed::Entity*> choose_from_seed() {
    if (claim_.seed->entities.empty()) return {};
    if (start_.is_new) claim_unused_keys();
    // What a server with one world has stored before the store was shared has the file's own ids.
    if (claim_.name.empty()) earlier_ids_ = tables_.scenery();
    std::uint64_t last_id = claim_.seed->last_id();
    for (const auto& [name, id] : earlier_ids_) last_id = std::max(last_id, id);
    for (auto rows = database_.query("SELECT id FROM entities WHERE id BETWEEN 1 AND ? AND local_id = 0 AND "
                                     "(room = ? OR key IS NOT NULL OR loaded <> 1)",
                                     last_id, room_);
         rows.next();)
      fleet_ids_.insert(rows.number(0));

    std::vector<const WorldSeed::Entity*> wanted;
    for (const WorldSeed::Entity& entity : claim_.seed->entities) {
      const auto is_claimed = [this](const std::string& key) { return start_.claimed_keys.contains(key); };
      if (const auto stored = stored_names_.find(entity.name); stored != stored_names_.end()) {
        note_id(entity, stored->second);
      } else if (entity.is_saved ? start_.is_new && std::ranges::all_of(entity.keys, is_claimed)
                                 : !was_stored_earlier(entity)) {
        wanted.push_back(&entity);
      }
    }
    return wanted;
  }

  [[nodiscard]] bool was_stored_earlier(const WorldSeed::Entity& entity) const {
    if (earlier_ids_.contains(entity.name)) return fleet_ids_.contains(earlier_ids_.at(entity.name));
    return claim_.name.empty() && earlier_ids_.empty() && fleet_ids_.contains(entity.id);
  }

  void note_id(const WorldSeed::Entity& entity, std::uint64_t id) {
    if (id != entity.id) changes_[entity.id] = id;
  }

  bool has_unknown_room() {
    if (!claim_.is_open) return false;
    database_.run("UPDATE leases SET open_type = ?, started = clock_timestamp() WHERE epoch = ?", claim_.type,
                  start_.lease->epoch());
    if (!claim_.known_rooms) return false;
    // A host announces a room within milliseconds, so any older one is known or its host has died.
    for (auto rows = database_.query(
             "SELECT room FROM leases WHERE started > now() - interval '2 s' AND open_type = ? AND host <> ?",
             claim_.type, registry_.host());
         rows.next();) {
      if (!claim_.known_rooms->contains(std::string(rows.bytes(0)))) return true;
    }
    return false;
  }

  /// Stored values may refer to scenery, so the store remembers the ids that an edit of the file could change.
  [[nodiscard]] bool is_remembered(const WorldSeed::Entity& entity) const {
    return !entity.is_saved && (claim_.name.empty() || entity.name != entity.id);
  }

  /// Each entity gets an id of the fleet, under which it is stored. In the room it has the file's id, if that is free.
  void place(const std::vector<const WorldSeed::Entity*>& wanted) {
    const StoreTables::Scenery known = wanted.empty() ? StoreTables::Scenery() : tables_.scenery();
    std::set<std::uint64_t> known_ids;
    for (const auto& [name, id] : known) known_ids.insert(id);
    std::set<std::uint64_t> ids_in_room;
    for (const WorldSeed::Entity* entity : wanted) {
      if (is_remembered(*entity) && known.contains(entity->name)) ids_in_room.insert(known.at(entity->name));
    }

    StoreTables::Scenery scenery = known;
    for (const WorldSeed::Entity* entity : wanted) {
      const std::uint64_t stored_id = start_.ids.first++;
      const bool is_known = is_remembered(*entity) && known.contains(entity->name);
      std::uint64_t id = is_known ? known.at(entity->name) : entity->id;
      // An id that the file gives yields only to this room's own scenery, and not to another file's.
      const bool is_anothers = !is_known && (entity->name == entity->id ? ids_in_room : known_ids).contains(id);
      if (is_anothers || fleet_ids_.contains(id) || start_.local_entities.contains(id)) id = stored_id;
      if (is_remembered(*entity)) scenery.emplace(entity->name, id);
      start_.local_entities[id] = {stored_id, entity->name};
      note_id(*entity, id);
      start_.seeded.push_back({id, entity->values});
    }
    if (scenery != known) tables_.set_scenery(scenery);
    for (SavedEntity& entity : start_.seeded) change_references(entity.values, model_, changes_);
  }

  StoreTables& tables_;
  Database& database_;
  LeaseRegistry& registry_;
  LeaseTable leases_;
  const SchemaModel& model_;
  const RoomClaim& claim_;
  Database::Text room_{claim_.name};

  RoomStart start_;
  /// The local ids of the room's stored entities that came from a world file, by their names there.
  std::map<std::uint64_t, std::uint64_t> stored_names_;
  StoreTables::Scenery earlier_ids_;
  /// The file's ids that belong to stored entities which are in this room, or may come to it.
  std::set<std::uint64_t> fleet_ids_;
  IdChanges changes_;
};

}  // namespace

RoomStart claim_room(StoreTables& tables, LeaseRegistry& registry, const SchemaModel& model, std::uint32_t data_version,
                     const RoomClaim& claim) {
  return Claimer(tables, registry, model, claim).run(data_version);
}

}  // namespace mayfly::detail
