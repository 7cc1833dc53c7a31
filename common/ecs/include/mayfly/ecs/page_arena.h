#pragma once

#include <cstddef>
#include <vector>

namespace mayfly::detail {

/// Hands out pages of one size, which last as long as the arena. Consecutive pages are mostly adjacent, so that a large
/// pool is read in order.
class PageArena {
 public:
  PageArena(std::size_t page_size, std::size_t alignment) : page_size_(page_size), alignment_(alignment) {}
  PageArena(const PageArena&) = delete;
  PageArena& operator=(const PageArena&) = delete;
  ~PageArena();

  /// The page is uninitialised.
  std::byte* add_page();

 private:
  struct Block {
    void* start;
    std::size_t size;
  };

  std::size_t page_size_;
  std::size_t alignment_;
  std::vector<Block> blocks_;
  // The unused part of the last block.
  void* next_ = nullptr;
  std::size_t room_ = 0;
};

}  // namespace mayfly::detail
