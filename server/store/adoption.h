#pragma once

#include <cstdint>
#include <set>

#include "mayfly/store.h"
#include "schema/model.h"
#include "store_file.h"

namespace mayfly::detail {

/// The components whose stored values hold more detail than the current schema can represent.
struct KeptDetail {
  std::set<std::uint32_t> with_unknown_fields;
  /// Components with stored floats that are finer than the current precision.
  std::set<std::uint32_t> with_finer_values;
};

/// Validates the whole store, migrates it if needed, and records `model` as the schema that writes to it. Must be
/// called within a transaction.
KeptDetail adopt(StoreFile& file, const SchemaModel& model, const StoreOptions& options);

/// The Origin record for values written under `model`.
StoreFile::Origin origin_of(const SchemaModel& model);
std::shared_ptr<const SchemaModel> model_of(const StoreFile::Origin& origin, StoreFile& file);

}  // namespace mayfly::detail
