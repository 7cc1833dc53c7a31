#pragma once

#include "block.h"
#include "change_set_builder.h"
#include "held_rows.h"
#include "mayfly/wire.pb.h"
#include "memory_budget.h"
#include "row_updates.h"

namespace mayfly::detail {

/// Whether the lists in `rows` agree on how many rows there are.
[[nodiscard]] bool are_whole(const ComponentType& type, const wire::Rows& rows, bool are_new);

/// Decodes the entities and rows of a Tick into a replica, and lists them in a ChangeSet.
class TickDecoder {
 public:
  TickDecoder(ChangeSetBuilder& builder, const HeldRows& held_rows, MemoryBudget& budget)
      : builder_(builder), replica_(builder.replica()), held_rows_(held_rows), budget_(budget) {}

  /// False means that the tick is malformed or over the budget. The replica is then half updated, and unusable.
  [[nodiscard]] bool decode(const wire::Tick& tick);

 private:
  [[nodiscard]] bool add_entities(const wire::Tick& tick);
  [[nodiscard]] bool decode_component(const wire::ComponentChanges& changes);
  [[nodiscard]] bool decode_block(Table& table, const wire::ComponentChanges& changes);
  [[nodiscard]] bool refresh_rows(Table& table, const wire::Rows& rows);
  [[nodiscard]] bool add_rows(Table& table, const wire::Rows& rows);
  [[nodiscard]] bool decode_timing(Table& table, const wire::ComponentChanges& changes);
  [[nodiscard]] bool make_room(Table& table, const wire::Rows& rows);
  [[nodiscard]] bool remove_entities(const wire::Tick& tick);

  ChangeSetBuilder& builder_;
  Replica& replica_;
  const HeldRows& held_rows_;
  MemoryBudget& budget_;
  BlockDecoder block_decoder_;
  ChangedLeavesBuilder changed_blobs_;
  RowOverwriter overwriter_;
};

}  // namespace mayfly::detail
