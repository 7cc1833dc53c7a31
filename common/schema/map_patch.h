#pragma once

#include <string>
#include <string_view>

#include "model.h"

// Maps are replicated per key. `set` and `erased` both hold encoded map entries, as in a blob. The entries in `erased`
// have only a key.
namespace mayfly::detail {

/// Overwrites `set` and `erased`. Both are empty if the maps are equal, whatever the order of their entries.
void diff_map(const Blob& blob, std::string_view before, std::string_view after, std::string& set, std::string& erased);

/// Returns false, leaving `map` unchanged, if the patch is malformed.
[[nodiscard]] bool patch_map(const Blob& blob, std::string& map, std::string_view set, std::string_view erased);

}  // namespace mayfly::detail
