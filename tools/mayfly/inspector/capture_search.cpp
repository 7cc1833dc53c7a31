#include "capture_search.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "item_json.h"

namespace mayfly::tool {

using detail::Json;

bool CaptureSearch::read_on() {
  const bool has_more_items = items_.read_on();
  return entities_.read_on() || has_more_items;
}

Json CaptureSearch::describe(Window window) const {
  Json rows = Json::array();
  std::size_t total = 0;
  std::uint64_t found = entities_.count();
  for (const EntitySearch::Hit& hit : entities_.hits()) {
    if (!window.contains(total++)) continue;
    rows.push_back({{"kind", "Entity"},
                    {"entity", entity_id(hit.entity)},
                    {"name", hit.name},
                    {"type", hit.type},
                    {"tick", hit.first},
                    {"lastTick", hit.last.value_or(entities_.tick())}});
  }
  for (std::size_t kind = 0; kind < Item::kind_names.size(); ++kind) {
    const ItemSearch::Group& group = items_.group(static_cast<Item::Kind>(kind));
    found += group.count;
    for (const ItemSearch::Hit& hit : group.hits) {
      if (!window.contains(total++)) continue;
      Json row = outline_item(recording_, hit.item, hit.exchange);
      row["key"] = hit.item.key(hit.ordinal);
      row["tick"] = hit.tick;
      rows.push_back(std::move(row));
    }
  }
  return {{"read", std::min(entities_.tick(), items_.tick())},
          {"found", found},
          {"total", total},
          {"rows", std::move(rows)}};
}

}  // namespace mayfly::tool
