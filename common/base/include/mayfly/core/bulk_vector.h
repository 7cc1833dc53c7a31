#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

namespace mayfly::detail {

/// Blocks are aligned to a cache line. They do not ask for huge pages: a virtual machine may have returned those to its
/// host, which makes the first touch several times as slow.
inline void* allocate_bulk(std::size_t size) { return ::operator new(size, std::align_val_t{64}); }
inline void free_bulk(void* block) { ::operator delete(block, std::align_val_t{64}); }

template <class T>
struct BulkAllocator {
  using value_type = T;

  BulkAllocator() = default;
  template <class Other>
  BulkAllocator(BulkAllocator<Other> /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_bulk(count * sizeof(T))); }
  void deallocate(T* block, std::size_t /*count*/) { free_bulk(block); }

  template <class Item>
  void construct(Item* address) {
    if constexpr (!std::is_trivially_copyable_v<Item>) ::new (address) Item();
  }

  bool operator==(const BulkAllocator&) const = default;
};

/// A vector with an item for each row, entity or update. New items of a trivially copyable type are uninitialised,
/// unless a value is passed.
template <class T>
using BulkVector = std::vector<T, BulkAllocator<T>>;

/// Sets an item. The vector grows if necessary, and any items that this skips are value-initialised.
template <class T>
void set_item(BulkVector<T>& items, std::size_t index, const std::type_identity_t<T>& value) {
  if (index > items.size()) items.resize(index, T{});
  index == items.size() ? items.push_back(value) : void(items[index] = value);
}

}  // namespace mayfly::detail
