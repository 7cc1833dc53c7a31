#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mayfly/reactive/standard.h"

namespace mayfly::detail {

/// The numbers are those in the store.
enum class Residence : std::uint8_t {
  Unloaded = 0,
  /// A server loads the entity into the world at start-up.
  Loaded = 1,
  /// It is loaded when its parent is.
  UnloadedWithParent = 2,
};

/// Where an entity of a shared store belongs. In any other store it is all 0.
struct Placement {
  /// The last room that had the entity. A server with one world is the room with no name.
  std::string room{};
  /// For an entity of a world file, the id that it has in `room`, where it may be the same as in other rooms.
  std::uint64_t local_id = 0;
  /// For the same, what identifies it in that file.
  std::uint64_t local_name = 0;
  /// The epoch of the lease under which it is in a world. It means nothing once that lease has ended.
  std::uint64_t holder = 0;

  [[nodiscard]] bool is_in_room() const { return !room.empty() || local_id != 0; }
};

struct StoredEntity {
  std::uint64_t id = 0;
  Residence residence = Residence::Loaded;
  EntityTemplate values{};
  Placement placement{};

  [[nodiscard]] bool is_loaded() const { return residence == Residence::Loaded; }
  /// The id by which its own room, and the values there, know it.
  [[nodiscard]] std::uint64_t id_in_room() const { return placement.local_id != 0 ? placement.local_id : id; }
  [[nodiscard]] std::string key() const { return find_in<Persistent>(values).value_or(Persistent{}).key; }
};

/// Whether the entity is saved with a parent, and so needs no Persistent of its own.
inline bool follows_parent(const EntityTemplate& entity) {
  const std::optional<Parent> parent = find_in<Parent>(entity);
  return parent && parent->entity.value != 0 && !parent->own_lifetime;
}

}  // namespace mayfly::detail
