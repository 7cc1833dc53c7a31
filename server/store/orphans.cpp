#include "orphans.h"

#include <map>

#include "mayfly/parents.h"

namespace mayfly::detail {

std::vector<std::uint64_t> find_orphans(StoreFile& file) {
  if (file.format() == 1) return {};
  std::map<std::uint64_t, std::uint64_t> parents;
  file.each_entity([&parents](const StoredEntity& entity) {
    if (!entity.values.components.contains(component_id<Persistent>))
      parents[entity.id] = find_in<Parent>(entity.values).value_or(Parent{}).entity.value;
  });
  std::vector<std::uint64_t> orphans;
  for (const auto& [child, parent] : parents) {
    std::uint64_t ancestor = parent;
    for (int depth = 1; depth < max_parent_depth && parents.contains(ancestor); ++depth)
      ancestor = parents.at(ancestor);
    if (parents.contains(ancestor) || !file.find(ancestor)) orphans.push_back(child);
  }
  return orphans;
}

}  // namespace mayfly::detail
