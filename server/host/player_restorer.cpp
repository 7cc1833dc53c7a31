#include "player_restorer.h"

#include <algorithm>
#include <vector>

#include "mayfly/players.h"

namespace mayfly::detail {

Result<std::optional<Entity>> PlayerRestorer::run(const std::function<Entity()>& spawn) {
  Entity player;
  WorldAccess::replicator(world_).atomically([&] {
    player = spawn();
    const std::span created = journal_.created().subspan(first_created_);
    for (const std::uint64_t id : std::vector(created.begin(), created.end())) look_up(journal_.slot_of(id).value());
    must_wait_ = must_wait_ || !keys_to_acquire().empty();
    return !error_ && !must_wait_;
  });
  if (error_) return *error_;
  if (must_wait_) return std::optional<Entity>();

  const std::span created = journal_.created().subspan(first_created_);
  spawned_ = {created.begin(), created.end()};
  // Restore saved values first, since another entity with the same key is then merged into the restored one.
  for (const bool has_values : {true, false}) {
    for (auto& [entity, look_up] : look_ups_) {
      if (!world_.alive(entity) || (look_up.found && look_up.found->values) != has_values) continue;
      const Entity restored = restore(entity, look_up);
      if (entity == player) player = restored;
    }
  }
  return std::optional(player);
}

void PlayerRestorer::look_up(std::uint32_t slot) {
  const std::uint64_t id = journal_.replica().record(slot).id;
  const Entity entity = world_.entity_with({id});
  if (!entity || std::ranges::count(journal_.created().subspan(first_created_), id) == 0) return;
  const std::string key = host_.key_of(id);
  if (key.empty() && !look_ups_.contains(entity)) return;

  LookUp& look_up = look_ups_[entity];
  if (std::exchange(look_up.key, key) == key) return;
  world_.remove<Restored>(entity);
  look_up.must_acquire = false;
  if (const auto earlier = std::exchange(look_up.found, std::nullopt); earlier && earlier->values)
    host_.change_id(id, journal_.take_ids(1));
  if (key.empty()) return;

  Result<std::optional<SavedEntities::Found>> found = saved_.find(key);
  if (!found) error_ = found.error();
  if (!found || !*found) return;
  look_up.must_acquire = (*found)->must_acquire && may_acquire_(key);
  if ((*found)->must_acquire) return;
  look_up.found = std::move(*found);
  if (look_up.found->values) {
    host_.change_id(world_.id_of(entity).value, look_up.found->id);
  } else if (!journal_.replica().slot_of(look_up.found->id)) {
    // The saved entity was unloaded in this tick, and an id cannot be reused within a tick.
    must_wait_ = true;
  }
  if (const Entity saved = world_.entity_with({look_up.found->id})) world_.add(entity, Restored{saved});
}

std::vector<std::string> PlayerRestorer::keys_to_acquire() const {
  if (std::ranges::none_of(look_ups_, [](const auto& entry) { return entry.second.must_acquire; })) return {};
  std::set<std::string> keys;
  for (const auto& [entity, look_up] : look_ups_) keys.insert(look_up.key);
  keys.erase("");
  return {keys.begin(), keys.end()};
}

Entity PlayerRestorer::restore(Entity entity, LookUp& look_up) {
  const std::uint64_t id = world_.id_of(entity).value;
  // A returning player has its own equipment, and does not get a newcomer's again.
  if (look_up.found) host_.retract_new_descendants(id, spawned_);
  if (look_up.found && look_up.found->values) {
    host_.replace_values(id, std::move(*look_up.found->values));
    saved_.note_loaded(id);
    for (const std::uint64_t relative : host_.create_saved(std::move(look_up.found->relatives))) {
      saved_.note_loaded(relative);
      saved_.index().update(journal_.replica().entities().at(relative));
    }
  } else if (const Entity present = look_up.found ? world_.entity_with({look_up.found->id}) : Entity{}) {
    host_.merge(id, look_up.found->id);
    return present;
  }
  saved_.index().update(journal_.replica().entities().at(id));
  return entity;
}

}  // namespace mayfly::detail
