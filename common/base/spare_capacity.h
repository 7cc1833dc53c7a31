#pragma once

#include <cstddef>
#include <vector>

namespace mayfly::detail {

/// An emptied vector grows to exactly the size asked for, so each frame that set a record would allocate.
template <class T>
void resize_with_spare_capacity(std::vector<T>& items, std::size_t size) {
  if (size > items.capacity()) items.reserve(size + size / 4);
  items.resize(size);
}

}  // namespace mayfly::detail
