#pragma once

#include <cstddef>
#include <type_traits>

namespace mayfly::detail {

/// Calls `loop(count)`. For the most common counts the argument is a constant, so that loops over columns are unrolled.
template <class Loop>
void with_column_count(std::size_t count, Loop loop) {
  switch (count) {
    case 1:
      return loop(std::integral_constant<std::size_t, 1>());
    case 2:
      return loop(std::integral_constant<std::size_t, 2>());
    case 3:
      return loop(std::integral_constant<std::size_t, 3>());
    default:
      return loop(count);
  }
}

}  // namespace mayfly::detail
