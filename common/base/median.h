#pragma once

#include <algorithm>

namespace mayfly::detail {

template <class T>
T median_of(T first, T second, T third) {
  return std::clamp(third, std::min(first, second), std::max(first, second));
}

}  // namespace mayfly::detail
