#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace mayfly::detail {

/// Some of a component's columns, or some of its blobs, and the rows of a batch in which each has changed.
struct ChangedLeaves {
  /// Ascending.
  std::span<const std::uint32_t> leaves;
  /// One for each leaf. Bit n stands for the batch's row n.
  std::span<const std::uint64_t> masks;

  /// Replaces `list` with the leaves that have changed in one row.
  void list_for(std::size_t row, std::vector<std::uint32_t>& list) const {
    list.clear();
    for (std::size_t index = 0; index < leaves.size(); ++index) {
      if ((masks[index] >> row & 1U) != 0) list.push_back(leaves[index]);
    }
  }
};

/// Up to 64 updated rows of one table. A batch is processed a column at a time, which keeps the loops free of branches
/// and lets the rows' cache misses overlap.
struct RowBatch {
  static constexpr std::size_t capacity = 64;

  std::uint32_t table;
  std::span<const std::uint32_t> places;
  ChangedLeaves columns;
  ChangedLeaves blobs{};
  /// A bit for each row that this client writes. The server echoes a writer's own changes to keep its replica in sync,
  /// and game code must not see them as updates.
  std::uint64_t echoes = 0;
};

}  // namespace mayfly::detail
