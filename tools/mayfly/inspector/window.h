#pragma once

#include <cstddef>

namespace mayfly::tool {

/// The visible rows of a long list.
struct Window {
  std::size_t first = 0;
  std::size_t count = 0;

  [[nodiscard]] bool contains(std::size_t index) const { return index >= first && index - first < count; }
};

}  // namespace mayfly::tool
