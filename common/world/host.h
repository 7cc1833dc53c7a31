#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "mayfly/ecs/entity.h"
#include "mayfly/standard.mayfly.h"
#include "protocol/replica.h"

namespace mayfly::detail {

/// The operations that only the server's world has.
class Host {
 public:
  virtual ~Host() = default;

  /// The following changes are made by this system, as in WriteLog.
  virtual void set_author(std::uint32_t system) = 0;
  virtual std::uint64_t create_entity() = 0;
  /// Also adds the entity to the typed world. An id of 0 allocates a new one.
  virtual Result<std::uint64_t> create_entity(const EntityTemplate& entity, std::uint64_t id) = 0;
  virtual void delete_entity(std::uint64_t entity) = 0;
  virtual Result<> unload_entity(std::uint64_t entity) = 0;
  /// Throws UsageError for a read-only copy of another server's entity.
  virtual void require_own(std::uint64_t entity, std::string_view action) const = 0;
  virtual RowRef add_row(std::uint64_t entity, std::uint32_t table) = 0;
  virtual void remove_row(RowRef row) = 0;
  virtual void assign_authority(RowRef row, Entity connection) = 0;
  virtual Entity holder_of(RowRef row) = 0;
  virtual void tie(std::uint64_t entity, Entity connection) = 0;
  /// Copies the world's value of a server-written row to the replica, as the value that a bad write reverts to.
  virtual void commit_value(RowRef row) = 0;
  /// Runs `spawn` as a group, and gives each keyed entity that it spawns the id and values saved under that key.
  /// Returns the entity that `spawn` returned, or its replacement. If it returns nothing, retry in a later frame.
  virtual std::optional<Entity> spawn_or_restore(Entity connection, const std::function<Entity()>& spawn) = 0;
  virtual void count_player_systems(int change) = 0;
  /// Called after game code has added this row and set its value.
  virtual void row_added(RowRef row) = 0;
  /// Why an entity cannot have this parent; empty if it can. `child` is 0 for one that has not been spawned yet.
  [[nodiscard]] virtual std::string find_parent_fault(std::uint64_t child, EntityId parent) const = 0;
  /// True while the request can still be answered.
  [[nodiscard]] virtual bool awaits_answer(std::uint64_t route) const = 0;
};

}  // namespace mayfly::detail
