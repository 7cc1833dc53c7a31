#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "peers/entity_store.h"
#include "room_lease.h"
#include "store/server_store.h"
#include "world_seed.h"

namespace mayfly::detail {

/// The lease of a server that shares the one world is named by this and its epoch. A room's name is UTF-8.
inline constexpr std::string_view zone_lease_prefix = "\xFF";

struct RoomClaim {
  /// Empty for a server with one world.
  std::string name{};
  std::shared_ptr<const WorldSeed> seed = std::make_shared<WorldSeed>();
  std::string type{};
  /// The game gives rooms of this name that type. Otherwise the name keeps the type that it was stored with.
  bool has_fixed_name = false;
  /// It is in a cluster, and matchmaking may fill it.
  bool is_open = false;
  /// If set, the claim fails when another host has just started a room of that type that is not among these.
  std::optional<std::set<std::string>> known_rooms{};
};

/// All that a room needs from the store to start.
struct RoomStart {
  enum class Conflict : std::uint8_t { None, NameTaken, UnknownRoom, OtherType };

  /// Unless it is None, the other members are empty.
  Conflict conflict = Conflict::None;
  std::shared_ptr<RoomLease> lease{};
  std::string name{};
  std::string type{};
  bool is_new = false;
  IdRange ids{};
  /// The room's loaded entities, and then those that its world file adds. Both have their ids in the room.
  std::vector<StoredEntity> stored{};
  std::vector<SavedEntity> seeded{};
  LocalEntities local_entities{};
  /// The keys that `seeded` uses.
  std::set<std::string> claimed_keys{};
};

/// Takes the lease on a room's name, within a transaction. Throws StoreError.
RoomStart claim_room(StoreTables& tables, LeaseRegistry& registry, const SchemaModel& model, std::uint32_t data_version,
                     const RoomClaim& claim);

}  // namespace mayfly::detail
