#include "orphans.h"

#include <map>

#include "mayfly/parents.h"

namespace mayfly::detail {

std::vector<std::uint64_t> find_orphans(StoreTables& tables) {
  if (tables.format() == 1) return {};
  using IdInRoom = std::pair<std::string, std::uint64_t>;
  std::map<std::uint64_t, IdInRoom> links;
  std::map<IdInRoom, std::uint64_t> local_entities;
  tables.each_entity([&](const StoredEntity& entity) {
    const std::string& room = entity.placement.room;
    if (entity.placement.local_id != 0) local_entities[{room, entity.placement.local_id}] = entity.id;
    if (!entity.values.components.contains(component_id<Persistent>))
      links[entity.id] = {room, find_in<Parent>(entity.values).value_or(Parent{}).entity.value};
  });
  std::map<std::uint64_t, std::uint64_t> parents;
  for (const auto& [child, link] : links)
    parents[child] = local_entities.contains(link) ? local_entities.at(link) : link.second;
  std::vector<std::uint64_t> orphans;
  for (const auto& [child, parent] : parents) {
    std::uint64_t ancestor = parent;
    for (int depth = 1; depth < max_parent_depth && parents.contains(ancestor); ++depth)
      ancestor = parents.at(ancestor);
    if (parents.contains(ancestor) || !tables.find(ancestor)) orphans.push_back(child);
  }
  return orphans;
}

}  // namespace mayfly::detail
