#include "saved_entities.h"

#include "schema/row_codec.h"

namespace mayfly::detail {

auto SavedEntities::find(const std::string& key) -> Result<std::optional<Found>> {
  std::optional<Found> oldest;
  const auto is_oldest = [&](std::uint64_t id) { return !oldest || id < oldest->id; };

  if (const std::optional<std::uint64_t> loaded = index_.find(key)) oldest = Found{*loaded, std::nullopt};
  if (is_shared() && oldest) return oldest;
  if (is_shared() && !entity_store_->has_acquired(key)) return std::optional(Found{0, std::nullopt, {}, true});
  for (auto next = departures_.lower_bound({key, 0}); next != departures_.end() && next->first.first == key; ++next) {
    const std::uint64_t id = next->first.second;
    if (!next->second.unloaded || !is_oldest(id)) continue;
    oldest = Found{id, std::nullopt};
    for (const SavedEntity& member : *next->second.unloaded)
      member.id == id ? void(oldest->values = member.values) : oldest->relatives.push_back(member);
  }
  if (entity_store_) {
    Result<std::optional<EntityStore::Saved>> stored = find_stored(key);
    if (!stored) return stored.error();
    if (*stored && is_oldest((*stored)->id))
      oldest = Found{(*stored)->id, std::move((*stored)->values), std::move((*stored)->relatives)};
  }
  if (oldest && journal_.slot_of(oldest->id)) oldest = Found{oldest->id, std::nullopt};
  return oldest;
}

Result<std::optional<EntityStore::Saved>> SavedEntities::find_stored(const std::string& key) {
  const auto has_lost_key = [&](const Result<std::optional<EntityStore::Saved>>& stored) {
    const auto departure = stored && *stored ? departures_.find({key, (*stored)->id}) : departures_.end();
    return departure != departures_.end() && !departure->second.unloaded;
  };
  Result<std::optional<EntityStore::Saved>> stored = entity_store_->find(key);
  if (!has_lost_key(stored)) return stored;

  // The store returns only the oldest entity with a key, so it must first commit the removal of this one.
  if (Result<> flushed = entity_store_->flush(); !flushed) return flushed.error();
  stored = entity_store_->find(key);
  return has_lost_key(stored) ? std::optional<EntityStore::Saved>() : stored;
}

void SavedEntities::note_loaded(std::uint64_t entity) {
  departures_.erase({index_.key_of(journal_.replica().entities().at(entity)), entity});
  if (entity_store_) entity_store_->note_loaded(entity);
}

void SavedEntities::begin_tick(std::uint64_t tick) {
  tick_ = tick;
  index_.end_tick();
  families_.clear();
  for (; !by_age_.empty() && by_age_.front().first <= entity_store_->committed_tick(); by_age_.pop_front()) {
    const auto& [departed, entity] = by_age_.front();
    if (const auto found = departures_.find(entity); found != departures_.end() && found->second.tick == departed)
      departures_.erase(found);
  }
}

void SavedEntities::note_departure(const std::string& key, std::uint32_t slot) {
  // Another room may take the entity at any time from now on, so this one must not keep a copy.
  if (is_shared()) return entity_store_->note_departure(key);
  const Replica& replica = journal_.replica();
  const KeyAndId entity{key, replica.record(slot).id};
  const bool is_unloaded = journal_.is_unloaded(slot) && index_.key_of(slot) == key;
  if (!is_unloaded && !entity_store_) return;

  departures_[entity] = {tick_, is_unloaded ? save_family(slot) : nullptr};
  if (entity_store_) by_age_.emplace_back(tick_, entity);
}

std::shared_ptr<const std::vector<SavedEntity>> SavedEntities::save_family(std::uint32_t slot) {
  for (auto parent = hierarchy_.parent_of(slot, Inherited::Lifetime); parent && journal_.is_unloaded(*parent);
       parent = hierarchy_.parent_of(slot, Inherited::Lifetime))
    slot = *parent;
  std::shared_ptr<const std::vector<SavedEntity>>& shared = families_[slot];
  if (shared) return shared;

  const Replica& replica = journal_.replica();
  std::vector<std::uint32_t> members;
  hierarchy_.list_tree(slot, Inherited::Lifetime, members);
  std::vector<SavedEntity> family;
  for (const std::uint32_t member : members) {
    if (!journal_.is_unloaded(member)) continue;
    EntityTemplate& values = family.emplace_back(SavedEntity{replica.record(member).id, {}}).values;
    for (const RowRef row : replica.record(member).rows)
      values.components[replica.type(row).id] =
          encode_row(replica.type(row), replica.view(row)) + projection_.unknown_fields(row);
  }
  return shared = std::make_shared<const std::vector<SavedEntity>>(std::move(family));
}

}  // namespace mayfly::detail
