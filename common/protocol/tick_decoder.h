#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "block.h"
#include "mayfly/core/removal_reason.h"
#include "mayfly/wire.pb.h"
#include "memory_budget.h"
#include "replica.h"

namespace mayfly::detail {

/// Hears of each change just after an addition or update, and just before a removal. Returning false rejects the tick.
class ReplicaObserver {
 public:
  virtual ~ReplicaObserver() = default;

  virtual void entity_added(std::uint64_t entity) = 0;
  [[nodiscard]] virtual bool row_added(RowRef row) = 0;
  [[nodiscard]] virtual bool row_changed(RowRef row, Leaves leaves) = 0;
  /// Whether it has dealt with all of these rows at once. If not, it hears of each.
  [[nodiscard]] virtual bool took_batch(const RowBatch& /*batch*/) { return false; }
  virtual void row_removed(RowRef row) = 0;

  virtual void entity_removed(std::uint64_t entity, std::span<const RowRef> rows, RemovalReason reason) = 0;
};

/// Whether its lists agree on how many rows there are.
[[nodiscard]] bool are_whole(const ComponentType& type, const wire::Rows& rows, bool are_new);

/// Applies a Tick's state to a client's replica. False means that the tick is malformed, and the chain is then broken.
class TickDecoder {
 public:
  TickDecoder(Replica& replica, ReplicaObserver& observer)
      : replica_(replica), observer_(&observer), budget_(replica) {}

  void set_observer(ReplicaObserver& observer) { observer_ = &observer; }
  /// A tick that it does not admit is rejected too.
  [[nodiscard]] MemoryBudget& budget() { return budget_; }
  /// How many rows blocks have changed so far.
  [[nodiscard]] std::uint64_t update_count() const { return update_count_; }

  /// Everything but the removal of entities, which comes last so that their events can still be delivered.
  [[nodiscard]] bool apply_changes(const wire::Tick& tick);
  [[nodiscard]] bool apply_entity_removals(const wire::Tick& tick);

 private:
  [[nodiscard]] bool apply_block(Table& table, const wire::ComponentChanges& changes);
  [[nodiscard]] bool apply_removals(Table& table, const wire::ComponentChanges& changes);
  [[nodiscard]] bool make_room(Table& table, const wire::Rows& rows);
  [[nodiscard]] bool apply_rows(Table& table, const wire::Rows& rows, bool are_new);
  [[nodiscard]] bool remove_entity(std::uint64_t entity, RemovalReason reason);

  Replica& replica_;
  ReplicaObserver* observer_;
  MemoryBudget budget_;
  std::uint64_t update_count_ = 0;
  BlockDecoder block_decoder_;
  std::vector<std::uint32_t> changed_columns_;
  std::vector<std::uint32_t> changed_blobs_;
};

}  // namespace mayfly::detail
