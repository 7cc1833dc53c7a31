#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

#include "interest/region.h"

namespace mayfly::detail {

/// A cube of the world's grid, by its x, y and z.
using Cell = std::array<std::int32_t, 3>;

/// Positions beyond this many cells count as in the last one.
inline constexpr std::int32_t max_cell = 1 << 29;

/// The cells from `low` to `high`, with both.
struct CellBox {
  [[nodiscard]] bool contains(const Cell& cell) const { return contains({cell, cell}); }
  [[nodiscard]] bool contains(const CellBox& other) const {
    return low[0] <= other.low[0] && low[1] <= other.low[1] && low[2] <= other.low[2] && other.high[0] <= high[0] &&
           other.high[1] <= high[1] && other.high[2] <= high[2];
  }
  [[nodiscard]] bool overlaps(const CellBox& other) const {
    return low[0] <= other.high[0] && low[1] <= other.high[1] && low[2] <= other.high[2] && other.low[0] <= high[0] &&
           other.low[1] <= high[1] && other.low[2] <= high[2];
  }
  [[nodiscard]] CellBox grown(std::int32_t cells) const {
    return {{low[0] - cells, low[1] - cells, low[2] - cells}, {high[0] + cells, high[1] + cells, high[2] + cells}};
  }
  auto operator<=>(const CellBox&) const = default;

  Cell low{-max_cell, -max_cell, -max_cell};
  Cell high{max_cell, max_cell, max_cell};
};

class CellGrid {
 public:
  explicit CellGrid(double cell_size) : cells_per_unit_(1 / cell_size) {}

  [[nodiscard]] std::optional<Cell> cell_of(const Point& point) const {
    if (!is_somewhere(point)) return std::nullopt;
    return Cell{index_of(point.x), index_of(point.y), index_of(point.z)};
  }
  /// Whether a move along one axis may change the cell.
  [[nodiscard]] bool may_cross(double from, double to) const {
    return !std::isfinite(from + to) || index_of(from) != index_of(to);
  }
  /// `reach` is the half-extents, which may be infinite.
  [[nodiscard]] CellBox box_around(const Point& center, const Point& reach) const {
    const auto low = [this](double at, double by) { return std::isinf(by) ? -max_cell : index_of(at - by); };
    const auto high = [this](double at, double by) { return std::isinf(by) ? max_cell : index_of(at + by); };
    return {{low(center.x, reach.x), low(center.y, reach.y), low(center.z, reach.z)},
            {high(center.x, reach.x), high(center.y, reach.y), high(center.z, reach.z)}};
  }

 private:
  [[nodiscard]] std::int32_t index_of(double coordinate) const {
    // Without SSE4, std::floor() is several times slower.
    const double exact = std::clamp<double>(coordinate * cells_per_unit_, -max_cell, max_cell);
    const auto truncated = static_cast<std::int32_t>(exact);
    return truncated - (exact < truncated ? 1 : 0);
  }

  double cells_per_unit_;
};

}  // namespace mayfly::detail
