#pragma once

#include <cstddef>
#include <vector>

namespace mayfly::detail {

/// resize() on an empty vector allocates the exact size, so without headroom every new peak would reallocate.
template <class T>
void resize_with_spare_capacity(std::vector<T>& items, std::size_t size) {
  if (size > items.capacity()) items.reserve(size + size / 4);
  items.resize(size);
}

}  // namespace mayfly::detail
