#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "replica.h"
#include "row_batch.h"

namespace mayfly::detail {

/// A list of RowBatch for one table. clear() keeps the capacity, so a steady-state tick allocates nothing.
class RowUpdates {
 public:
  [[nodiscard]] std::size_t batch_count() const { return batches_.size(); }
  /// Valid until the list changes.
  [[nodiscard]] RowBatch batch(std::size_t index) const;

  /// Calls `visit(row, leaves)` for each row, in order. `leaves` is empty if the server sent unchanged values.
  template <class Visit>
  void each_row(Visit visit) const {
    std::vector<std::uint32_t> columns;
    std::vector<std::uint32_t> blobs;
    for (std::size_t index = 0; index < batch_count(); ++index) {
      const RowBatch rows = batch(index);
      for (std::size_t row = 0; row < rows.places.size(); ++row) {
        rows.columns.list_for(row, columns);
        rows.blobs.list_for(row, blobs);
        visit(RowRef{rows.table, rows.places[row]}, Leaves{columns, blobs});
      }
    }
  }

  void add(const RowBatch& batch);
  void clear();

 private:
  /// Where a batch lies in the arrays below. Its columns come before its blobs.
  struct Extent {
    std::uint32_t table;
    std::uint32_t place_count;
    std::uint32_t column_count;
    std::uint32_t blob_count;
    std::size_t first_place;
    std::size_t first_leaf;
    std::uint64_t echoes;
  };

  std::vector<Extent> batches_;
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> leaves_;
  std::vector<std::uint64_t> masks_;
};

/// Builds a ChangedLeaves one change at a time, at a cost that does not depend on how many leaves the component has.
class ChangedLeavesBuilder {
 public:
  void add(std::uint32_t leaf, std::size_t row);
  /// Resets the builder. The result is valid until the next call.
  ChangedLeaves take();

 private:
  /// By leaf. It is all zeros between batches.
  std::vector<std::uint64_t> masks_by_leaf_;
  std::vector<std::uint32_t> open_leaves_;
  std::vector<std::uint32_t> leaves_;
  std::vector<std::uint64_t> masks_;
};

/// Replaces whole rows of a table, and lists in a RowUpdates the leaves that this changes.
class RowOverwriter {
 public:
  /// Call flush() before using another table or list.
  void overwrite(Table& table, std::uint32_t place, std::span<const std::int64_t> columns, bool is_echo,
                 RowUpdates& updates);
  /// For the row of the last overwrite().
  void overwrite_blob(Table& table, std::uint32_t blob, std::string_view value);
  /// Adds the rows so far to `updates`. Rows that did not change are left out.
  void flush(const Table& table, RowUpdates& updates);

 private:
  void drop_last_row_if_unchanged();

  std::vector<std::uint32_t> places_;
  ChangedLeavesBuilder columns_;
  ChangedLeavesBuilder blobs_;
  std::uint64_t echoes_ = 0;
  bool has_last_row_changed_ = true;
};

}  // namespace mayfly::detail
