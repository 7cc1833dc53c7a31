#pragma once

#include <cstdint>
#include <set>

#include "finer_values.h"
#include "mayfly/store.h"
#include "schema/model.h"
#include "store_tables.h"

namespace mayfly::detail {

/// The components whose stored values hold more detail than the current schema can represent.
struct KeptDetail {
  std::set<std::uint32_t> with_unknown_fields;
  /// Components with stored floats that are finer than the current precision.
  std::set<std::uint32_t> with_finer_values;

  /// The entity's values must be valid.
  void note(const EntityTemplate& entity, const SchemaModel& model, FinerValues& finer_values);
};

/// Validates the whole store, migrates it if needed, and records `model` as the schema that writes to it. Must be
/// called within a transaction. If `is_in_use`, other hosts are writing under their own schemas meanwhile.
KeptDetail adopt(StoreTables& tables, const SchemaModel& model, const StoreOptions& options, bool is_in_use = false);

/// The first component of the entity that the model cannot decode, or null.
const ComponentType* find_unreadable(const EntityTemplate& entity, const SchemaModel& model);

/// The Origin record for values written under `model`.
StoreTables::Origin origin_of(const SchemaModel& model);
std::shared_ptr<const SchemaModel> model_of(const StoreTables::Origin& origin, StoreTables& tables);

}  // namespace mayfly::detail
