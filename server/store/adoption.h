#pragma once

#include <cstdint>
#include <set>

#include "mayfly/store.h"
#include "schema/model.h"
#include "store_file.h"

namespace mayfly::detail {

/// The components that have stored values with more in them than the schema can hold.
struct KeptDetail {
  std::set<std::uint32_t> with_unknown_fields;
  /// Some of their floats lie between the steps of the present precision.
  std::set<std::uint32_t> with_finer_values;
};

/// Checks all of a store, migrates it if need be, and records that `model` writes to it from now on. Call it within a
/// transaction.
KeptDetail adopt(StoreFile& file, const SchemaModel& model, const StoreOptions& options);

/// The origin of what is written under `model`.
StoreFile::Origin origin_of(const SchemaModel& model);
std::shared_ptr<const SchemaModel> model_of(const StoreFile::Origin& origin, StoreFile& file);

}  // namespace mayfly::detail
