#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace mayfly::detail {

/// A run of old items that a run of new ones replaces. One of the runs may be empty.
struct Hunk {
  std::size_t old_first;
  std::size_t old_count;
  std::size_t new_first;
  std::size_t new_count;
};

/// The differences between two lists, in order. It takes linear time, so where there are very many they are not
/// the fewest possible.
std::vector<Hunk> diff_sequences(std::span<const std::string_view> before, std::span<const std::string_view> after);

}  // namespace mayfly::detail
