#include "change_set_builder.h"

#include <algorithm>
#include <utility>

namespace mayfly::detail {

bool ChangeSetBuilder::add_entity(std::uint64_t entity) {
  const std::uint32_t slot = replica_.next_slot();
  if (!replica_.add_entity(entity)) return false;
  changes_.added_entities.push_back({entity, slot});
  return true;
}

bool ChangeSetBuilder::remove_entity(std::uint64_t entity, RemovalReason reason) {
  const std::optional<std::uint32_t> slot = replica_.slot_of(entity);
  if (!slot) return false;
  if (*slot >= is_removed_.size()) is_removed_.resize(replica_.slot_count());
  if (std::exchange(is_removed_[*slot], 1) != 0) return false;
  changes_.removed_entities.push_back({entity, *slot, reason});
  return true;
}

bool ChangeSetBuilder::add_row(std::uint64_t entity, RowRef row) {
  if (!replica_.add_row(entity, row)) return false;
  delta(row.table).added.push_back(row.place);
  return true;
}

bool ChangeSetBuilder::remove_row(RowRef row) {
  if (!replica_.table(row.table).occupied(row.place)) return false;
  // A row that was removed earlier in the tick still occupies its place.
  if (std::ranges::count(replica_.record(replica_.info(row).slot).rows, row) == 0) return false;
  replica_.detach_row(row);
  delta(row.table).removed.push_back(row.place);
  return true;
}

void ChangeSetBuilder::finish() {
  for (const ChangeSet::TableDelta* listed : changes_.tables) {
    auto& [delta, is_listed] = deltas_[listed->table];
    for (const std::uint32_t place : delta.removed) replica_.vacate({delta.table, place});
    delta.updated.clear();
    delta.removed.clear();
    delta.added.clear();
    delta.longest_steps.clear();
    is_listed = false;
  }
  for (const ChangeSet::RemovedEntity& entity : changes_.removed_entities) {
    is_removed_[entity.slot] = 0;
    replica_.vacate_slot(replica_.detach_entity(entity.id));
  }
  changes_.added_entities.clear();
  changes_.tables.clear();
  changes_.authority_changes.clear();
  changes_.corrections.clear();
  changes_.message = &wire::Tick::default_instance();
  changes_.responses.clear();
  changes_.removed_entities.clear();
  changes_.identity.reset();
  changes_.synchronized = false;
}

void ChangeSetBuilder::shrink() {
  changes_ = {};
  changes_.replica = &replica_;
  for (Entry& entry : deltas_) entry = {};
}

ChangeSet::TableDelta& ChangeSetBuilder::delta(std::uint32_t table) {
  auto& [delta, is_listed] = deltas_[table];
  if (!std::exchange(is_listed, true)) {
    delta.table = table;
    changes_.tables.push_back(&delta);
  }
  return delta;
}

}  // namespace mayfly::detail
