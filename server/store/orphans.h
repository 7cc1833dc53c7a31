#pragma once

#include <cstdint>
#include <vector>

#include "store_tables.h"

namespace mayfly::detail {

/// The ids of the stored children that have no Persistent, and no ancestor with one that they are saved with.
std::vector<std::uint64_t> find_orphans(StoreTables& tables);

}  // namespace mayfly::detail
