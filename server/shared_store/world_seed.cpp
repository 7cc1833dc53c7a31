#include "world_seed.h"

#include <algorithm>

#include "entity_namer.h"
#include "json/read_file.h"
#include "json/world_file.h"
#include "mayfly/parents.h"
#include "store/store_tables.h"
#include "world/query_check.h"

namespace mayfly::detail {
namespace {

void note_ancestors(WorldSeed::Entity& entity, const std::vector<WorldSeed::Entity>& all) {
  const WorldSeed::Entity* next = &entity;
  for (int depth = 0; depth <= max_parent_depth; ++depth) {
    const std::optional<Persistent> marker = find_in<Persistent>(next->values);
    entity.is_saved = entity.is_saved || marker;
    if (marker && !marker->key.empty()) entity.keys.push_back(marker->key);
    if (!follows_parent(next->values)) return;
    const std::uint64_t parent = find_in<Parent>(next->values).value_or(Parent{}).entity.value;
    const auto found = std::ranges::lower_bound(all, parent, {}, &WorldSeed::Entity::id);
    if (found == all.end() || found->id != parent) return;
    next = &*found;
  }
}

}  // namespace

Result<WorldSeed> WorldSeed::read(const std::string& path, const std::shared_ptr<const SchemaModel>& model) {
  const Result<std::string> text = read_file(path);
  if (!text) return text.error();
  WorldSeed seed;
  EntityNamer namer;
  const Result<> read =
      read_world(JsonCodec(model), path, *text, [&](std::uint64_t id, ComponentBytes components) -> Result<> {
        EntityTemplate values{std::move(components)};
        if (id > highest_chosen_id) return Error{ErrorCode::InvalidArgument, "an id must be below 2^63"};
        if (const std::string mistake = find_query_error(values); !mistake.empty())
          return Error{ErrorCode::InvalidArgument, "mayfly.Interest: " + mistake};
        const std::uint64_t name = namer.name_of(id, values);
        seed.entities.push_back({id != 0 ? id : seed.last_id() + 1, name, std::move(values)});
        return {};
      });
  if (!read) return read.error();
  for (Entity& entity : seed.entities) note_ancestors(entity, seed.entities);
  return seed;
}

}  // namespace mayfly::detail
