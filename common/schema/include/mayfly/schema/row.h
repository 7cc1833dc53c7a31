#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace mayfly::detail {

/// One component's value with no C++ type, laid out as its ComponentType says.
struct RowView {
  std::span<const std::int64_t> columns;
  std::span<const std::string> blobs;

  bool operator==(const RowView& other) const {
    return std::ranges::equal(columns, other.columns) && std::ranges::equal(blobs, other.blobs);
  }
};

struct Row {
  std::vector<std::int64_t> columns;
  std::vector<std::string> blobs;

  void assign(RowView other) {
    columns.assign(other.columns.begin(), other.columns.end());
    blobs.assign(other.blobs.begin(), other.blobs.end());
  }
  [[nodiscard]] RowView view() const { return {columns, blobs}; }
  bool operator==(const Row&) const = default;
};

/// Some of a row's columns and blobs, by ascending index.
struct Leaves {
  std::span<const std::uint32_t> columns;
  std::span<const std::uint32_t> blobs;

  [[nodiscard]] bool empty() const { return columns.empty() && blobs.empty(); }
};

/// New values for some leaves of a row. Reuse one to avoid allocation.
struct RowChange {
  std::vector<std::uint32_t> columns;
  std::vector<std::uint32_t> blobs;
  /// Indexed like the row itself. Only the leaves listed above are valid.
  Row values;

  [[nodiscard]] Leaves leaves() const { return {columns, blobs}; }
};

}  // namespace mayfly::detail
