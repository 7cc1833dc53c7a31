#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "access/key_index.h"
#include "peers/entity_store.h"
#include "world/projection.h"

namespace mayfly::detail {

/// Finds the entity with a key within the tick, whether it is in the world, on its way to the store, or stored. A
/// server with no store keeps its unloaded entities here for as long as it runs.
class SavedEntities {
 public:
  struct Found {
    std::uint64_t id;
    /// None if it is in the world, or was until earlier in this tick.
    std::optional<EntityTemplate> values;
  };

  SavedEntities(Journal& journal, const Projection& projection)
      : journal_(journal),
        projection_(projection),
        index_(journal, std::bind_front(&SavedEntities::note_departure, this)) {}

  [[nodiscard]] KeyIndex& index() { return index_; }
  /// Null unless there is a store.
  [[nodiscard]] EntityStore* entity_store() const { return entity_store_.get(); }
  void set_entity_store(std::unique_ptr<EntityStore> entity_store) { entity_store_ = std::move(entity_store); }

  /// The oldest that has the key.
  Result<std::optional<Found>> find(const std::string& key);
  /// For one that has been brought into the world with the values from find().
  void note_loaded(const std::string& key, std::uint64_t entity);

  void begin_tick(std::uint64_t tick);

 private:
  using KeyAndId = std::pair<std::string, std::uint64_t>;

  /// What the store may not have yet of an entity that had this key.
  struct Departure {
    std::uint64_t tick;
    /// None if it was deleted, or lost the key.
    std::optional<EntityTemplate> unloaded;
  };

  void note_departure(const std::string& key, std::uint32_t slot);
  Result<std::optional<EntityStore::Saved>> find_stored(const std::string& key);

  Journal& journal_;
  const Projection& projection_;
  KeyIndex index_;
  std::uint64_t tick_ = 0;
  std::map<KeyAndId, Departure> departures_;
  /// Only with a store. Each is after its tick.
  std::deque<std::pair<std::uint64_t, KeyAndId>> by_age_;
  /// Last, since it uses the rest until it has finished.
  std::unique_ptr<EntityStore> entity_store_;
};

}  // namespace mayfly::detail
