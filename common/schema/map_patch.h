#pragma once

#include <string>
#include <string_view>

#include "model.h"

// A map travels by key. Both halves of a patch are map entries as a blob holds them; those in `erased` have no value.
namespace mayfly::detail {

/// Replaces `set` and `erased`. Both are empty when the maps are equal, whatever the order of their entries.
void diff_map(const Blob& blob, std::string_view before, std::string_view after, std::string& set, std::string& erased);

/// False means that the patch is malformed, and `map` is then unchanged.
[[nodiscard]] bool patch_map(const Blob& blob, std::string& map, std::string_view set, std::string_view erased);

}  // namespace mayfly::detail
