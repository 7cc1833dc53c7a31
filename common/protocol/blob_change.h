#pragma once

#include <string>
#include <string_view>

#include "mayfly/wire.pb.h"
#include "schema/map_patch.h"
#include "schema/model.h"

namespace mayfly::detail {

/// Fills in the value of `change`. Returns false if nothing changed.
inline bool describe_change(const Blob& blob, std::string_view before, std::string_view after,
                            wire::BlobChange& change) {
  if (!blob.is_map) {
    change.mutable_value()->assign(after);
    return before != after;
  }
  diff_map(blob, before, after, *change.mutable_value(), *change.mutable_erased());
  return !change.value().empty() || !change.erased().empty();
}

[[nodiscard]] inline bool apply_change(const Blob& blob, const wire::BlobChange& change, std::string& value) {
  if (blob.is_map) return patch_map(blob, value, change.value(), change.erased());
  value = change.value();
  return true;
}

}  // namespace mayfly::detail
