#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "mayfly/server.h"
#include "shared_store/entity_namer.h"
#include "store/exclusive_store.h"

namespace mayfly::detail {

/// Spawns a world file's entities on a server with a store. Those that are not saved are called *scenery*. They are
/// recreated at every start with the ids that the store recorded for them, unless the game has since made them
/// Persistent.
class SceneryLoader {
 public:
  SceneryLoader(Server& server, ExclusiveStore& store) : server_(server), store_(store) {}

  /// Call in the order of read_world(). `given_id` is 0 if the file gives no id.
  Result<> add(std::uint64_t given_id, EntityTemplate entity);
  /// Throws StoreError.
  void finish();

 private:
  struct SceneryEntity {
    /// Identifies the entity across runs: its id if the file gives one, and otherwise a hash of its values.
    std::uint64_t name;
    /// The id that the entity would get in a new store.
    std::uint64_t natural_id;
    EntityTemplate values;
  };

  /// Whether the entity is Persistent, or is saved with an ancestor that is.
  [[nodiscard]] bool is_saved(std::uint64_t natural_id) const;
  /// Returns 0 if the entity needs a new id.
  std::uint64_t choose_id(const SceneryEntity& piece, const StoreFile::Scenery& known, std::uint64_t last_used_id);

  Server& server_;
  ExclusiveStore& store_;
  std::uint64_t last_natural_id_ = 0;
  bool has_warned_ = false;
  EntityNamer namer_;
  std::vector<SceneryEntity> entities_;
  // These hold natural ids.
  std::set<std::uint64_t> persistent_ids_;
  std::map<std::uint64_t, std::uint64_t> parents_;
};

}  // namespace mayfly::detail
