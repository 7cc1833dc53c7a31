#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "entity_summaries.h"

namespace mayfly::tool {

struct TreeRow {
  const EntitySummary* entity;
  std::uint32_t depth = 0;
  std::uint32_t child_count = 0;
};

/// Lists each entity under its parent, if that is among `entities`, which are sorted by id. Leaves out the descendants
/// of those in `collapsed`.
std::vector<TreeRow> arrange_as_tree(const std::vector<const EntitySummary*>& entities,
                                     const std::set<std::uint64_t>& collapsed);

}  // namespace mayfly::tool
