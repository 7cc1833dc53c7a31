#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lease_table.h"
#include "store/server_store.h"

namespace mayfly::detail {

/// Moves keyed entities to one room, within a transaction. Throws StoreError.
class KeyAcquirer {
 public:
  /// `own` names the room and its lease.
  KeyAcquirer(StoreTables& tables, const LeaseRegistry& registry, const SchemaModel& model, BatchWriter& writer,
              Placement own)
      : tables_(tables), leases_(tables, registry), model_(model), writer_(writer), own_(std::move(own)) {}

  /// Call it first, with the keys of all the loads.
  void lock_keys(const std::vector<EntityStore::Load>& loads);
  /// Acquires all of the keys or none, so that two rooms never each hold a part of what both need. An empty key is
  /// skipped.
  FoundKeys acquire(const EntityStore::Load& order);

 private:
  using Family = std::vector<StoredEntity>;

  /// Nothing means that another room has the key.
  std::optional<Family> find_free(const std::string& key, const EntityStore::Load& order);
  /// If another room holds the entity, asks for it.
  bool is_held_elsewhere(std::uint64_t holder, std::uint64_t id_in_room, const EntityStore::Load& order);
  [[nodiscard]] std::string find_fault(const Family& family) const;
  void take(Family& family);

  StoreTables& tables_;
  LeaseTable leases_;
  const SchemaModel& model_;
  BatchWriter& writer_;
  Placement own_;
};

}  // namespace mayfly::detail
