#pragma once

#include <map>
#include <string>
#include <utility>

#include "adoption.h"
#include "base/flat_map.h"
#include "batch.h"
#include "finer_values.h"
#include "store_tables.h"
#include "unknown_fields.h"

namespace mayfly::detail {

/// How a shared store keeps an entity of a world file, whose id is not unique among rooms.
struct LocalEntity {
  std::uint64_t stored_id;
  std::uint64_t name;
};
/// By the id in the room.
using LocalEntities = FlatMap<std::uint64_t, LocalEntity>;

/// Encodes batches into a store's tables, off the tick thread.
class BatchWriter {
 public:
  /// `carrying` is keyed by component id.
  BatchWriter(const SchemaModel& model, KeptDetail kept, std::map<std::uint32_t, ContainedUnknownFields> carrying)
      : model_(model), kept_(std::move(kept)), carrying_(std::move(carrying)) {}

  /// For a shared store: the room and the holder of each entity that is written.
  void place_in(Placement placement, LocalEntities local_entities) {
    placement_ = std::move(placement);
    local_entities_ = std::move(local_entities);
  }
  [[nodiscard]] bool is_local(std::uint64_t entity) const { return local_entities_.contains(entity); }
  [[nodiscard]] std::uint64_t stored_id_of(std::uint64_t entity) const;
  /// 0 unless the entity is from a world file.
  [[nodiscard]] std::uint64_t name_of(std::uint64_t entity) const {
    return is_local(entity) ? local_entities_.at(entity).name : 0;
  }
  /// For an entity that another build may have written since the store was opened.
  void note_loaded(const StoredEntity& entity) { kept_.note(entity.values, model_, finer_values_); }

  /// An entity that goes to another server takes this along.
  [[nodiscard]] KeptDetail& kept_detail() { return kept_; }
  /// Call it within a transaction.
  void write(StoreTables& tables, const Batch& batch);

 private:
  void take(StoreTables& tables, const Batch& batch, const Batch::Step& step);
  /// Encodes a row, keeping the stored value's unknown fields and finer floats.
  std::string merged(StoreTables& tables, std::uint64_t entity, const ComponentType& type, RowView row,
                     const std::string& unknown_fields);

  const SchemaModel& model_;
  KeptDetail kept_;
  std::map<std::uint32_t, ContainedUnknownFields> carrying_;
  FinerValues finer_values_;
  Placement placement_;
  LocalEntities local_entities_;
};

}  // namespace mayfly::detail
