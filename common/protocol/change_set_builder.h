#pragma once

#include <cstdint>
#include <vector>

#include "change_set.h"

namespace mayfly::detail {

/// Adds entities and rows to a replica, removes them, and records each step in a ChangeSet. A function that returns
/// false was given an invalid operation, and has changed nothing.
class ChangeSetBuilder {
 public:
  explicit ChangeSetBuilder(Replica& replica) : replica_(replica), deltas_(replica.tables().size()) {
    changes_.replica = &replica;
  }
  ChangeSetBuilder(const ChangeSetBuilder&) = delete;
  ChangeSetBuilder& operator=(const ChangeSetBuilder&) = delete;
  ~ChangeSetBuilder() = default;

  [[nodiscard]] Replica& replica() const { return replica_; }
  [[nodiscard]] ChangeSet& changes() { return changes_; }
  [[nodiscard]] bool has_table(std::uint32_t table) const { return deltas_[table].is_listed; }

  [[nodiscard]] bool add_entity(std::uint64_t entity);
  /// The entity can still be found until finish().
  [[nodiscard]] bool remove_entity(std::uint64_t entity, RemovalReason reason);
  /// The row starts with default values.
  [[nodiscard]] bool add_row(std::uint64_t entity, RowRef row);
  /// The row can no longer be found, but keeps its values and its place until finish().
  [[nodiscard]] bool remove_row(RowRef row);
  [[nodiscard]] RowUpdates& updates(std::uint32_t table) { return delta(table).updated; }
  [[nodiscard]] auto& longest_steps(std::uint32_t table) { return delta(table).longest_steps; }

  /// Frees what was removed, and empties the ChangeSet.
  void finish();
  /// Frees the memory of the ChangeSet's lists. Call it only after finish().
  void shrink();

 private:
  struct Entry {
    ChangeSet::TableDelta delta;
    bool is_listed = false;
  };

  ChangeSet::TableDelta& delta(std::uint32_t table);

  Replica& replica_;
  ChangeSet changes_;
  /// By table.
  std::vector<Entry> deltas_;
  /// By slot: whether the entity is in `removed_entities`.
  std::vector<std::uint8_t> is_removed_;
};

}  // namespace mayfly::detail
