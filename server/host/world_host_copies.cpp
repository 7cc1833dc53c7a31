// The part of WorldHost that deals with read-only copies of other servers' entities.
#include "world_host.h"

namespace mayfly::detail {

void WorldHost::require_own(std::uint64_t entity, std::string_view action) const {
  const std::optional<std::uint32_t> slot = replica_.slot_of(entity);
  if (!slot || replica_.record(*slot).owner == 0) return;
  misuse({"cannot ", action, " entity ", std::to_string(entity),
          ", which another server owns: query with Without<ReadOnlyCopy>, or send a command"});
}

void WorldHost::remove_copy(std::uint64_t entity, RemovalReason reason) {
  if (reason != RemovalReason::OutOfView) hierarchy_.orphan_children(entity);
  const RowList& rows = replica_.rows_of(entity);
  for (const RowRef row : rows) authorities_.forget_row(row);
  projection_.remove_entity(entity, rows, reason);
  journal_.delete_entity(entity, reason);
  ties_.remove_all(entity);
}

void WorldHost::remove_copied_row(RowRef row) {
  authorities_.forget_row(row);
  projection_.remove_row(row);
  journal_.remove_row(row);
  if (row.table == hierarchy_.table()) hierarchy_.reindex(replica_.info(row).slot);
}

void WorldHost::follow_removed_parent(std::uint64_t entity, std::uint64_t parent, RemovalReason reason) {
  const std::optional<RowRef> row = replica_.find(entity, component_id<Parent>);
  if (!row || replica_.record(replica_.info(*row).slot).owner != 0 || is_saved_character(entity)) return;
  const Parent link = hierarchy_.read(replica_.view(*row));
  if (link.entity.value == parent && !link.own_lifetime) remove_entity(entity, reason);
}

}  // namespace mayfly::detail
