#include "scenery_loader.h"

#include <spdlog/logger.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "room/tick_processor.h"
#include "server/server_access.h"
#include "world/query_check.h"

namespace mayfly::detail {

Result<> SceneryLoader::add(std::uint64_t given_id, EntityTemplate entity) {
  last_natural_id_ = given_id != 0 ? given_id : last_natural_id_ + 1;
  if (store_.is_new()) {
    if (const Result<Entity> spawned = server_.world().spawn_from(entity, {given_id}); !spawned) return spawned.error();
  } else if (given_id > highest_chosen_id) {
    return Error{ErrorCode::InvalidArgument, "an id must be below 2^63"};
  } else if (const std::string mistake = find_query_error(entity); !mistake.empty()) {
    return Error{ErrorCode::InvalidArgument, "mayfly.Interest: " + mistake};
  }
  const bool is_persistent = entity.components.contains(component_id<Persistent>);
  if (is_persistent) persistent_ids_.insert(last_natural_id_);
  if (follows_parent(entity)) parents_[last_natural_id_] = find_in<Parent>(entity).value().entity.value;
  if (is_persistent) return {};
  const std::uint64_t name = namer_.name_of(given_id, entity);
  entities_.push_back({name, last_natural_id_, std::move(entity)});
  return {};
}

bool SceneryLoader::is_saved(std::uint64_t natural_id) const {
  for (int depth = 0;
       depth < max_parent_depth && !persistent_ids_.contains(natural_id) && parents_.contains(natural_id); ++depth)
    natural_id = parents_.at(natural_id);
  return persistent_ids_.contains(natural_id);
}

void SceneryLoader::finish() {
  std::erase_if(entities_, [this](const SceneryEntity& piece) { return is_saved(piece.natural_id); });
  StoreFile& file = store_.file();
  TickProcessor& processor = ServerAccess::processor(server_);
  Journal& journal = processor.journal();
  const StoreFile::Scenery stored = file.scenery();
  const StoreFile::Scenery known = store_.is_new() ? StoreFile::Scenery{} : stored;

  // Entities that have been removed from the file keep their entries, so that their ids are not reused.
  StoreFile::Scenery ids = known;
  std::uint64_t last_used_id = journal.last_id();
  for (const auto& [name, id] : known) last_used_id = std::max(last_used_id, id);
  std::uint64_t last_id = last_used_id;
  for (const SceneryEntity& piece : entities_) {
    ids[piece.name] = store_.is_new() ? piece.natural_id : choose_id(piece, known, last_used_id);
    last_id = std::max(last_id, ids[piece.name]);
  }
  journal.take_ids(last_id - journal.last_id());

  std::map<std::uint64_t, std::uint64_t> by_natural_id;
  for (const SceneryEntity& piece : entities_) {
    std::uint64_t& id = ids[piece.name];
    if (id == 0) {
      id = journal.take_ids(1);
      if (piece.name == piece.natural_id)
        ServerAccess::logger(server_).warn("the world file's entity {} is entity {}, since its id has been used",
                                           piece.name, id);
    }
    by_natural_id[piece.natural_id] = id;
  }
  for (SceneryEntity& piece : entities_) {
    const std::uint64_t id = ids[piece.name];
    if (store_.is_new() || file.find(id)) continue;
    if (std::optional<Parent> link = find_in<Parent>(piece.values);
        link && by_natural_id.contains(link->entity.value)) {
      link->entity.value = by_natural_id.at(link->entity.value);
      piece.values.components[component_id<Parent>] = mayfly::encode(*link).value();
    }
    processor.world_host().create_with(id, processor.world_host().decode_saved(std::move(piece.values)));
  }
  if (ids != stored) file.transact([&] { file.set_scenery(ids); });
}

std::uint64_t SceneryLoader::choose_id(const SceneryEntity& piece, const StoreFile::Scenery& known,
                                       std::uint64_t last_used_id) {
  if (const auto found = known.find(piece.name); found != known.end()) return found->second;
  if (piece.natural_id > last_used_id) return piece.natural_id;
  if (!known.empty()) return 0;

  // The store has no scenery ids, as after an import or an earlier release. Assume that this file seeded it.
  std::optional<StoredEntity> stored = store_.file().find(piece.natural_id);
  if (!stored) return piece.natural_id;
  const auto is_stored = [&stored](std::uint32_t component) { return stored->values.components.contains(component); };
  if (!std::ranges::all_of(std::views::keys(piece.values.components), is_stored)) return 0;
  if (!std::exchange(has_warned_, true))
    ServerAccess::logger(server_).warn(
        "the world file's entity {} is taken to be the stored one with its id, as may others", piece.natural_id);
  return piece.natural_id;
}

}  // namespace mayfly::detail
