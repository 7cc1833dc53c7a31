#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

namespace mayfly::detail {

/// Hands out dense places in a table. The lowest free place goes first, so that the table can shrink.
class PlaceAllocator {
 public:
  /// `size` is the table's: all places from there on are free.
  std::uint32_t take(std::uint32_t size) {
    if (!free_.empty() && free_.top() >= size) free_ = {};
    if (free_.empty()) return size;
    const std::uint32_t place = free_.top();
    free_.pop();
    return place;
  }

  void give_back(std::uint32_t place) { free_.push(place); }

 private:
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> free_;
};

}  // namespace mayfly::detail
