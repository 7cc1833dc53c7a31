#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "base/flat_map.h"
#include "edge_scan.h"
#include "mayfly/core/bulk_vector.h"
#include "mayfly/core/prefetch.h"
#include "protocol/replica.h"
#include "region.h"

namespace mayfly::detail {

/// A hash grid of cubic cells, which holds the rows of Position by their places.
class SpatialGrid {
 public:
  static constexpr std::uint32_t none = ~0U;

  struct Coordinates {
    std::int32_t x, y, z;
    bool operator==(const Coordinates&) const = default;
  };

  struct Range {
    Coordinates low, high;
    [[nodiscard]] bool contains(Coordinates at) const;
    bool operator==(const Range&) const = default;
  };

  /// A move that is too long to be found by scanning the members.
  struct Jump {
    Point before;
    Point now;
    std::uint32_t slot;
  };

  struct Cell {
    /// A member stays in the cell while it is within these bounds.
    std::array<float, 3> low{};
    std::array<float, 3> high{};
    std::uint32_t member_count = 0;
    /// Something in the cell has moved in this tick.
    bool has_changed = false;
    /// Indices into blocks(). Only the last one can be partly full.
    std::vector<std::uint32_t> blocks;
    /// The jumps of this tick that begin or end here.
    std::vector<Jump> jumps;
    Coordinates at{};
  };

  /// What one call to step_all() has found.
  struct alignas(64) Steps {
    std::vector<std::uint32_t> changed_cells;
    /// The places of the rows that it did not move.
    std::vector<std::uint32_t> skipped;
  };

  explicit SpatialGrid(double cell_size) : cell_size_(cell_size), cells_per_unit_(1 / cell_size) {}

  /// A longer move is a Jump.
  [[nodiscard]] double longest_step() const { return cell_size_ / 16; }
  [[nodiscard]] const MemberBlock* blocks() const { return blocks_.data(); }
  /// `none` for a lane with no member.
  [[nodiscard]] std::uint32_t place_at(std::uint32_t block, std::uint32_t lane) const {
    return places_[block * MemberBlock::size + lane];
  }

  [[nodiscard]] Coordinates cell_of(const Point& point) const;
  /// The cells of everything that is in the shape, or was one step ago.
  [[nodiscard]] Range range_of(const Region& shape, const Point& center) const;
  /// A sort key that mostly keeps nearby points together.
  [[nodiscard]] std::uint64_t order_of(const Point& point) const;
  [[nodiscard]] bool has_changed() const { return !changed_cells_.empty(); }

  template <class Visit>
  void each_cell(const Range& range, Visit visit) const {
    const auto columns = static_cast<std::size_t>(range.high.x - range.low.x + 1) * (range.high.z - range.low.z + 1);
    const auto first_layer = layers_.lower_bound(range.low.y);
    const auto last_layer = layers_.upper_bound(range.high.y);
    if (columns * static_cast<std::size_t>(std::distance(first_layer, last_layer)) > cells_.size()) {
      for (const Cell& cell : cells_) {
        if (range.contains(cell.at)) visit(cell);
      }
      return;
    }
    // The cells are listed first and visited afterwards, so that their cache misses overlap.
    std::array<const Cell*, 64> listed;
    std::size_t count = 0;
    const auto visit_listed = [&] {
      for (const Cell* cell : std::span(listed).first(count)) prefetch(cell->blocks.data());
      for (const Cell* cell : std::span(listed).first(std::exchange(count, 0))) visit(*cell);
    };
    for (auto layer = first_layer; layer != last_layer; ++layer) {
      for (std::int32_t x = range.low.x; x <= range.high.x; ++x) {
        for (std::int32_t z = range.low.z; z <= range.high.z; ++z) {
          const auto found = cells_by_key_.find(key_of({x, layer->first, z}));
          if (found == cells_by_key_.end()) continue;
          listed[count++] = &cells_[found->second];
          prefetch(&cells_[found->second].blocks);
          if (count == listed.size()) visit_listed();
        }
      }
    }
    visit_listed();
  }

  void set_place_count(std::uint32_t count) { entries_.resize(count, {none, 0}); }
  /// Moves each row that has taken one step within its cell to `position_of(place)`. Several threads may call it at
  /// once, with different rows. Follow it with note_steps().
  template <class PositionOf>
  void step_all(std::span<const WrittenRow> rows, PositionOf position_of, Steps& steps);
  void note_steps(const Steps& steps) {
    changed_cells_.insert(changed_cells_.end(), steps.changed_cells.begin(), steps.changed_cells.end());
  }
  /// `move` is at most longest_step(). A row that is `nowhere` is left out.
  void insert(std::uint32_t place, const Point& position, double move);
  /// Does nothing for a row that is not in the grid.
  void erase(std::uint32_t place);
  /// Lists the jump in the cell of `point`, unless that is `nowhere`.
  void add_jump(const Point& point, const Jump& jump);
  /// Forgets this tick's moves, and frees empty cells.
  void end_tick();

 private:
  /// Three cell coordinates fit in a 64-bit key. Positions beyond that range are clamped to the outermost cells.
  static constexpr int coordinate_bits = 21;
  static constexpr std::int32_t outermost = (1 << (coordinate_bits - 1)) - 1;

  struct Entry {
    std::uint32_t cell;
    /// The member's block times the size of a block, plus its lane.
    std::uint32_t lane;
  };

  static std::uint64_t key_of(Coordinates at) {
    const auto part = [](std::int32_t coordinate) { return static_cast<std::uint64_t>(coordinate) + outermost; };
    return (part(at.x) << coordinate_bits | part(at.y)) << coordinate_bits | part(at.z);
  }

  /// Creates the cell if it is missing.
  std::uint32_t cell_at(const Point& point);
  Cell& change(std::uint32_t cell);

  double cell_size_;
  double cells_per_unit_;
  std::vector<Cell> cells_;
  std::vector<std::uint32_t> free_cells_;
  FlatMap<std::uint64_t, std::uint32_t> cells_by_key_;
  /// The number of cells at each y, so that an infinitely tall cylinder visits only the occupied layers.
  std::map<std::int32_t, std::size_t> layers_;
  BulkVector<MemberBlock> blocks_;
  /// By lane.
  BulkVector<std::uint32_t> places_;
  std::vector<std::uint32_t> free_blocks_;
  /// By place.
  BulkVector<Entry> entries_;
  std::vector<std::uint32_t> changed_cells_;
};

inline SpatialGrid::Cell& SpatialGrid::change(std::uint32_t cell) {
  if (!cells_[cell].has_changed) [[unlikely]] {
    cells_[cell].has_changed = true;
    changed_cells_.push_back(cell);
  }
  return cells_[cell];
}

template <class PositionOf>
void SpatialGrid::step_all(std::span<const WrittenRow> rows, PositionOf position_of, Steps& steps) {
  steps.changed_cells.clear();
  steps.skipped.clear();
  const auto longest = static_cast<float>(longest_step());
  const Entry* const entries = entries_.data();
  for (std::size_t index = 0; index < rows.size(); ++index) {
    // Each moved entity is likely to be in a different cell, which is a cache miss.
    constexpr std::size_t lead = 12;
    if (index + lead < rows.size()) {
      const MemberBlock* const later = blocks_.data() + entries[rows[index + lead].place].lane / MemberBlock::size;
      prefetch(later);
      prefetch(reinterpret_cast<const char*>(later) + sizeof(MemberBlock) / 2);
    }
    const std::uint32_t place = rows[index].place;
    const auto [cell_index, lane] = entries[place];
    if (cell_index != none) [[likely]] {
      const auto [x, y, z] = position_of(place);
      Cell& cell = cells_[cell_index];
      MemberBlock& block = blocks_[lane / MemberBlock::size];
      const std::size_t member = lane % MemberBlock::size;
      const float move = std::abs(x - block.x[member]) + std::abs(y - block.y[member]) + std::abs(z - block.z[member]);
      if (move <= longest && x >= cell.low[0] && x <= cell.high[0] && y >= cell.low[1] && y <= cell.high[1] &&
          z >= cell.low[2] && z <= cell.high[2]) [[likely]] {
        block.x[member] = x;
        block.y[member] = y;
        block.z[member] = z;
        block.move[member] = move;
        const std::atomic_ref has_changed(cell.has_changed);
        if (!has_changed.load(std::memory_order_relaxed) && !has_changed.exchange(true, std::memory_order_relaxed))
          steps.changed_cells.push_back(cell_index);
        continue;
      }
    }
    steps.skipped.push_back(place);
  }
}

}  // namespace mayfly::detail
