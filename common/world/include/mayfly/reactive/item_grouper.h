#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mayfly/core/bulk_vector.h"
#include "mayfly/ecs/entity.h"
#include "mayfly/reactive/item_buffer.h"

namespace mayfly::detail {

/// Makes each entity's items adjacent. Most entities have one item in a frame, and that is not moved.
class ItemGrouper {
 public:
  struct Run {
    std::uint32_t first;
    std::uint32_t count;
  };

  /// `owners` has one entity for each item, or null to drop the item. Afterwards it has each entity once, in order of
  /// its first item. Returns each one's run of `items`, or null if that is just the item with the same index.
  const Run* group(BulkVector<Entity>& owners, ItemBuffer& items);

 private:
  /// A set of entity indices. It is empty between calls.
  class IndexSet {
   public:
    void reserve(std::uint32_t index) {
      if (index / 64 >= words_.size()) words_.resize(index / 64 + 1);
    }
    [[nodiscard]] bool contains(std::uint32_t index) const { return (words_[index / 64] >> index % 64 & 1U) != 0; }
    void insert(std::uint32_t index) { words_[index / 64] |= std::uint64_t{1} << index % 64; }
    void erase(std::uint32_t index) { words_[index / 64] &= ~(std::uint64_t{1} << index % 64); }

   private:
    std::vector<std::uint64_t> words_;
  };

  struct Move {
    std::uint32_t item;
    std::uint32_t run;
  };

  /// Fills `seen_` and `repeated_`.
  void find_repeats(std::span<const Entity> owners);
  void move_repeats(std::span<const Entity> owners, ItemBuffer& items);

  IndexSet seen_;
  IndexSet repeated_;
  /// By entity index. Valid only for the entities in `repeated_`.
  BulkVector<std::uint32_t> run_by_index_;
  BulkVector<Run> runs_;
  BulkVector<Move> moves_;
};

}  // namespace mayfly::detail
