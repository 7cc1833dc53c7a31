#include "replica_diff.h"

#include <algorithm>
#include <tuple>

namespace mayfly::detail {
namespace {

/// `is_held(row)` picks the rows that get a correction in place of an update.
template <class IsHeld>
bool copy_table(ChangeSetBuilder& builder, Table& wanted, IsHeld is_held) {
  const std::uint32_t index = wanted.type().index;
  Table& table = builder.replica().table(index);
  RowOverwriter overwriter;
  for (RowRef row{index, 0}; row.place < wanted.place_count(); ++row.place) {
    if (!wanted.occupied(row.place)) continue;
    const RowView values = wanted.view(row.place);
    if (table.occupied(row.place)) {
      overwriter.overwrite(table, row.place, values.columns, is_held(row), builder.updates(index));
      for (std::uint32_t blob = 0; blob < values.blobs.size(); ++blob)
        overwriter.overwrite_blob(table, blob, values.blobs[blob]);
    } else {
      if (!builder.add_row(wanted.info(row.place).entity, row)) return false;
      std::ranges::copy(values.columns, table.columns(row.place).begin());
      std::ranges::copy(values.blobs, table.blobs(row.place).begin());
    }
    std::ranges::copy(wanted.steps(row.place), table.steps(row.place).begin());
    table.info(row.place).interval = wanted.info(row.place).interval;
  }
  if (builder.has_table(index)) overwriter.flush(table, builder.updates(index));
  return true;
}

}  // namespace

void remove_what_goal_lacks(ChangeSetBuilder& builder, Replica& goal) {
  Replica& replica = builder.replica();
  for (std::uint32_t slot = 0; slot < replica.slot_count(); ++slot) {
    const std::uint64_t entity = replica.record(slot).id;
    if (entity != 0 && !goal.entities().contains(entity))
      std::ignore = builder.remove_entity(entity, RemovalReason::OutOfView);
  }
  for (const Table& table : replica.tables()) {
    const Table& wanted = goal.table(table.type().index);
    for (std::uint32_t place = 0; place < table.place_count(); ++place) {
      const std::uint64_t entity = table.info(place).entity;
      const bool stays = wanted.occupied(place) && wanted.info(place).entity == entity;
      if (!stays && goal.entities().contains(entity)) std::ignore = builder.remove_row({table.type().index, place});
    }
  }
}

bool copy_from_goal(ChangeSetBuilder& builder, HeldRows& held_rows, Replica& goal, const HeldRows& goals_held_rows) {
  for (std::uint32_t slot = 0; slot < goal.slot_count(); ++slot) std::ignore = builder.add_entity(goal.record(slot).id);
  const auto is_held = [&](RowRef row) { return held_rows.holds(row) || goals_held_rows.holds(row); };
  for (Table& wanted : goal.tables()) {
    if (!copy_table(builder, wanted, is_held)) return false;
  }

  const HeldRows::State before = held_rows.state();
  const HeldRows::State after = goals_held_rows.state();
  if (!held_rows.restore(after)) return false;
  ChangeSet& changes = builder.changes();
  for (const auto& [row, held] : before.rows) {
    if (!after.rows.contains(row)) changes.authority_changes.push_back({row, Authority::NotAuthoritative, 0});
  }
  for (const auto& [row, held] : after.rows) {
    const auto old = before.rows.find(row);
    if (old == before.rows.end() || old->second.authority != held.authority)
      changes.authority_changes.push_back({row, held.authority, held.epoch});
    changes.corrections.push_back({row, held_rows.find(row)->sent.view()});
  }
  return true;
}

}  // namespace mayfly::detail
