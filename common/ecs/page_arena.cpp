#include "mayfly/ecs/page_arena.h"

#include <algorithm>
#include <memory>

#include "mayfly/core/bulk_vector.h"

namespace mayfly::detail {

PageArena::~PageArena() {
  for (const Block& block : blocks_) free_bulk(block.start);
}

std::byte* PageArena::add_page() {
  if (std::align(alignment_, page_size_, next_, room_) == nullptr) {
    // The part of a block that is never touched takes no memory.
    constexpr std::size_t largest = std::size_t{2} << 20U;
    const std::size_t grown = blocks_.empty() ? 0 : std::min(4 * blocks_.back().size, largest);
    const std::size_t size = std::max(grown, page_size_ + alignment_);
    blocks_.push_back({allocate_bulk(size), size});
    next_ = blocks_.back().start;
    room_ = size;
    std::align(alignment_, page_size_, next_, room_);
  }
  auto* const page = static_cast<std::byte*>(next_);
  next_ = page + page_size_;
  room_ -= page_size_;
  return page;
}

}  // namespace mayfly::detail
