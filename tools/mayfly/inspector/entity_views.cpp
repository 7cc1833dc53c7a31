#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "entity_matcher.h"
#include "entity_tree.h"
#include "mayfly/reactive/standard.h"
#include "schema/row_codec.h"
#include "views.h"

namespace mayfly::tool {

using detail::Json;

namespace {

Json summarize(Cursor& cursor, const EntitySummary& entity) {
  return {{"id", entity_id(entity.id)},
          {"name", entity.name},
          {"type", cursor.summaries().types[entity.type]},
          {"writer", cursor.recording().name_of(entity.writer)},
          {"server", cursor.recording().name_of(entity.server)}};
}

/// Lists first the entity whose id the search is, and then those whose names match.
std::vector<TreeRow> find_matches(Cursor& cursor, const std::vector<const EntitySummary*>& entities,
                                  const SearchQuery& search) {
  EntityMatcher matcher(cursor.recording(), search);
  std::array<std::vector<TreeRow>, 3> by_rank;
  for (const EntitySummary* entity : entities) {
    if (!matcher.matches(cursor.shown(), cursor.world(), entity->id)) continue;
    const bool is_named = search.match_text(entity->name) != 0;
    by_rank.at(search.match_id(entity->id) == search.all() ? 0 : is_named ? 1 : 2).push_back({entity});
  }
  std::vector<TreeRow> rows;
  for (const std::vector<TreeRow>& rank : by_rank) rows.insert(rows.end(), rank.begin(), rank.end());
  return rows;
}

void add_family(Cursor& cursor, const EntitySummary& entity, Json& description) {
  constexpr std::size_t max_listed_children = 20;
  if (const EntitySummary* parent = cursor.summaries().find(entity.parent))
    description["parent"] = summarize(cursor, *parent);
  Json children = Json::array();
  std::size_t count = 0;
  for (const EntitySummary& other : cursor.summaries().entries) {
    if (other.parent == entity.id && count++ < max_listed_children) children.push_back(summarize(cursor, other));
  }
  description["children"] = std::move(children);
  description["childCount"] = count;
}

/// Says how a client's row may differ from the server's.
void add_delivery(Cursor& cursor, detail::RowRef row, Json& component) {
  const detail::RecordedServer::Client* client = cursor.find_client(cursor.client());
  if (client == nullptr) return;
  const detail::ComponentType& type = cursor.world().type(row);
  const detail::RecordedView::RowState& state = client->view.state_of({cursor.world().info(row).entity, type.id});
  if (state.is_unconfirmed) component["unconfirmed"] = true;
  if (!state.outdated) return;
  component["asOf"] = state.outdated->tick;
  if (state.outdated->is_substitute) component["substitute"] = true;
  if (Result<Json> servers = cursor.recording().codec().write(type, encode_row(type, cursor.world().view(row))))
    component["servers"] = std::move(*servers);
}

Json describe_component(Cursor& cursor, detail::RowRef row) {
  const Recording& recording = cursor.recording();
  detail::Replica& world = cursor.world();
  const detail::ComponentType& type = world.type(row);
  const std::optional<detail::RowRef> shown = cursor.shown().find(world.info(row).entity, type.id);
  Json component{{"type", type.name},
                 {"writer", recording.name_of(static_cast<std::uint64_t>(world.info(row).writer))},
                 {"unseen", !shown}};
  if (shown) {
    cursor.describe(*shown, component);
    add_delivery(cursor, row, component);
  } else {
    add_value(component, "value", recording.codec().write(type, encode_row(type, world.view(row))));
  }
  return component;
}

}  // namespace

Json list_entities(Cursor& cursor, const SearchQuery& search, const std::set<std::uint64_t>& collapsed, Window window) {
  std::vector<const EntitySummary*> seen;
  for (const EntitySummary& entity : cursor.summaries().entries) {
    if (cursor.client() == 0 || cursor.shown().entities().contains(entity.id)) seen.push_back(&entity);
  }
  const std::vector<TreeRow> found =
      search.empty() ? arrange_as_tree(seen, collapsed) : find_matches(cursor, seen, search);

  Json rows = Json::array();
  for (std::size_t index = window.first; index < found.size() && window.contains(index); ++index) {
    Json row = summarize(cursor, *found[index].entity);
    if (found[index].depth != 0) row["depth"] = found[index].depth;
    if (found[index].child_count != 0) row["childCount"] = found[index].child_count;
    rows.push_back(std::move(row));
  }
  return {{"all", cursor.summaries().entries.size()},
          {"total", found.size()},
          {"hasFamilies", std::ranges::any_of(found, &TreeRow::child_count)},
          {"rows", std::move(rows)}};
}

Json describe_entity(Cursor& cursor, std::uint64_t entity) {
  const EntitySummary* summary = cursor.summaries().find(entity);
  Json description = summary != nullptr ? summarize(cursor, *summary) : Json{{"id", entity_id(entity)}};
  if (summary != nullptr) add_family(cursor, *summary, description);
  Json components = Json::array();
  std::set<std::uint32_t> added;
  for (const Item& item : cursor.items()) {
    if (item.entity != entity) continue;
    if (item.kind == Item::Kind::ComponentAdded) added.insert(item.component);
    if (item.kind == Item::Kind::EntityRemoved)
      description["removed"] = to_string(static_cast<RemovalReason>(item.code));
    if (item.kind != Item::Kind::ComponentRemoved) continue;
    Json component = describe_item(cursor.recording(), item, std::nullopt);
    component["change"] = "removed";
    components.push_back(std::move(component));
  }

  detail::Replica& world = cursor.world();
  std::vector<detail::RowRef> rows =
      summary != nullptr ? world.record(summary->slot).rows.to_vector() : std::vector<detail::RowRef>{};
  // List Access, Interest and similar components last, since they are long and rarely of interest.
  std::ranges::sort(rows, {}, [&world](detail::RowRef row) {
    const std::uint32_t id = world.type(row).id;
    return std::pair(
        id > component_id<Metadata> && id < detail::first_game_component_id && id != component_id<Rotation>, id);
  });
  for (const detail::RowRef row : rows) {
    Json component = describe_component(cursor, row);
    if (added.contains(world.type(row).id)) component["change"] = "added";
    components.push_back(std::move(component));
  }
  description["components"] = std::move(components);
  return description;
}

}  // namespace mayfly::tool
