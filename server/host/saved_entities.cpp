#include "saved_entities.h"

#include "schema/row_codec.h"

namespace mayfly::detail {

auto SavedEntities::find(const std::string& key) -> Result<std::optional<Found>> {
  std::optional<Found> oldest;
  const auto consider = [&](std::uint64_t id, const EntityTemplate* values) {
    if (oldest && oldest->id <= id) return;
    oldest = Found{id, values != nullptr && !journal_.slot_of(id) ? std::optional(*values) : std::nullopt};
  };

  if (const std::optional<std::uint64_t> loaded = index_.find(key)) consider(*loaded, nullptr);
  for (auto next = departures_.lower_bound({key, 0}); next != departures_.end() && next->first.first == key; ++next) {
    if (next->second.unloaded) consider(next->first.second, &*next->second.unloaded);
  }
  if (!entity_store_) return oldest;
  const Result<std::optional<EntityStore::Saved>> stored = find_stored(key);
  if (!stored) return stored.error();
  if (*stored) consider((*stored)->id, &(*stored)->values);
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

void SavedEntities::note_loaded(const std::string& key, std::uint64_t entity) {
  departures_.erase({key, entity});
  if (entity_store_) entity_store_->note_loaded(entity);
}

void SavedEntities::begin_tick(std::uint64_t tick) {
  tick_ = tick;
  index_.end_tick();
  for (; !by_age_.empty() && by_age_.front().first <= entity_store_->committed_tick(); by_age_.pop_front()) {
    const auto& [departed, entity] = by_age_.front();
    if (const auto found = departures_.find(entity); found != departures_.end() && found->second.tick == departed)
      departures_.erase(found);
  }
}

void SavedEntities::note_departure(const std::string& key, std::uint32_t slot) {
  const Replica& replica = journal_.replica();
  const KeyAndId entity{key, replica.record(slot).id};
  const bool is_unloaded = journal_.is_unloaded(slot) && index_.key_of(slot) == key;
  if (!is_unloaded && !entity_store_) return;

  Departure& departure = departures_[entity] = {tick_, std::nullopt};
  if (entity_store_) by_age_.emplace_back(tick_, entity);
  if (!is_unloaded) return;
  EntityTemplate& values = departure.unloaded.emplace();
  for (const RowRef row : replica.record(slot).rows)
    values.components[replica.type(row).id] =
        encode_row(replica.type(row), replica.view(row)) + projection_.unknown_fields(row);
}

}  // namespace mayfly::detail
