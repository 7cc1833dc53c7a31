#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "access/hierarchy.h"
#include "access/key_index.h"
#include "peers/entity_store.h"
#include "world/projection.h"

namespace mayfly::detail {

/// Looks up entities by key, synchronously, whether they are in the world, waiting to be stored, or stored. A server
/// with no store keeps its unloaded entities here until it exits.
class SavedEntities {
 public:
  struct Found {
    std::uint64_t id;
    /// Unset if the entity is in the world, or was earlier in this tick.
    std::optional<EntityTemplate> values;
    /// The entities that were unloaded together with it.
    std::vector<SavedEntity> relatives{};
    /// Nothing is known, since the key has yet to be acquired from a shared store.
    bool must_acquire = false;
  };

  SavedEntities(Journal& journal, const Projection& projection, const Hierarchy& hierarchy)
      : journal_(journal),
        projection_(projection),
        hierarchy_(hierarchy),
        index_(journal, std::bind_front(&SavedEntities::note_departure, this)) {}

  [[nodiscard]] KeyIndex& index() { return index_; }
  /// Null unless there is a store.
  [[nodiscard]] EntityStore* entity_store() const { return entity_store_.get(); }
  [[nodiscard]] bool is_shared() const { return entity_store_ && entity_store_->is_shared(); }
  void set_entity_store(std::unique_ptr<EntityStore> entity_store) { entity_store_ = std::move(entity_store); }

  /// Finds the oldest entity with the key. With a shared store, one that is in the world comes first.
  Result<std::optional<Found>> find(const std::string& key);
  /// Call it after creating an entity from the values that find() returned.
  void note_loaded(std::uint64_t entity);

  void begin_tick(std::uint64_t tick);

 private:
  using KeyAndId = std::pair<std::string, std::uint64_t>;

  /// An entity that has left the world or lost its key, which the store may not have committed yet.
  struct Departure {
    std::uint64_t tick;
    /// The entity and those unloaded with it. Null if it was deleted or lost its key.
    std::shared_ptr<const std::vector<SavedEntity>> unloaded;
  };

  void note_departure(const std::string& key, std::uint32_t slot);
  std::shared_ptr<const std::vector<SavedEntity>> save_family(std::uint32_t slot);
  Result<std::optional<EntityStore::Saved>> find_stored(const std::string& key);

  Journal& journal_;
  const Projection& projection_;
  const Hierarchy& hierarchy_;
  KeyIndex index_;
  std::uint64_t tick_ = 0;
  std::map<KeyAndId, Departure> departures_;
  /// The families unloaded in this tick, by the root's slot.
  std::map<std::uint32_t, std::shared_ptr<const std::vector<SavedEntity>>> families_;
  /// Each departure's tick and key, oldest first. Used only with a store.
  std::deque<std::pair<std::uint64_t, KeyAndId>> by_age_;
  /// Declared last, since the store uses the other members until it is destroyed.
  std::unique_ptr<EntityStore> entity_store_;
};

}  // namespace mayfly::detail
