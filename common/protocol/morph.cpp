#include "morph.h"

#include <algorithm>

namespace mayfly::detail {
namespace {

void remove_what_goal_lacks(Replica& replica, Replica& goal, ReplicaObserver& observer) {
  for (std::uint32_t slot = 0; slot < replica.slot_count(); ++slot) {
    const std::uint64_t entity = replica.record(slot).id;
    if (entity == 0 || goal.entities().contains(entity)) continue;
    replica.detach_entity(entity);
    observer.entity_removed(entity, replica.record(slot).rows, RemovalReason::OutOfView);
    replica.vacate_slot(slot);
  }
  for (const Table& table : replica.tables()) {
    const Table& wanted = goal.table(table.type().index);
    for (std::uint32_t place = 0; place < table.place_count(); ++place) {
      if (!table.occupied(place) || (wanted.occupied(place) && wanted.info(place).entity == table.info(place).entity)) {
        continue;
      }
      const RowRef row{table.type().index, place};
      observer.row_removed(row);
      replica.detach_row(row);
      replica.vacate(row);
    }
  }
}

}  // namespace

bool morph(Replica& replica, Replica& goal, ReplicaObserver& observer) {
  remove_what_goal_lacks(replica, goal, observer);
  for (std::uint32_t slot = 0; slot < goal.slot_count(); ++slot) {
    if (replica.add_entity(goal.record(slot).id)) observer.entity_added(goal.record(slot).id);
  }
  for (Table& wanted : goal.tables()) {
    Table& table = replica.table(wanted.type().index);
    for (std::uint32_t place = 0; place < wanted.place_count(); ++place) {
      if (!wanted.occupied(place)) continue;
      const RowRef row{wanted.type().index, place};
      const bool is_new = !table.occupied(place);
      if (is_new && !replica.add_row(wanted.info(place).entity, row)) return false;
      std::ranges::copy(wanted.columns(place), table.columns(place).begin());
      std::ranges::copy(wanted.steps(place), table.steps(place).begin());
      std::ranges::copy(wanted.blobs(place), table.blobs(place).begin());
      if (is_new && !observer.row_added(row)) return false;
    }
  }
  return true;
}

}  // namespace mayfly::detail
