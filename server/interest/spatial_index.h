#pragma once

#include <cstdint>
#include <vector>

#include "locator.h"
#include "protocol/tick_changes.h"
#include "region.h"
#include "spatial_grid.h"

namespace mayfly::detail {

/// Finds the entities near a shape, and those that have crossed its boundary in this tick.
///
/// Listing the entities inside a shape would give each client hundreds to look up in every tick. A client's view
/// changes only when an entity crosses a boundary, so the index finds the crossings instead, using only arithmetic. An
/// entity that the journal has touched is treated as jumping to `nowhere` and back, so that it crosses every shape
/// containing it.
class SpatialIndex {
 public:
  /// Construct between TickChanges::encode() and the end of the tick. Crossings are valid from the next tick.
  SpatialIndex(const TickChanges& changes, const Locator& locator, double cell_size);

  // Each tick calls these in order. begin_update() returns the number of parts, which may be stepped concurrently.
  [[nodiscard]] std::size_t begin_update(std::size_t thread_count);
  void step(std::size_t part);
  void finish_update();
  void end_tick();

  /// Appends the entities that have entered or left the shape, whose centre has moved from `before` to `now`, and
  /// possibly others.
  void find_crossings(const Region& shape, const Point& before, const Point& now,
                      std::vector<std::uint32_t>& slots) const;
  /// Appends the entities that may be in the shape, some more than once. Call it at any time before begin_update(): it
  /// also lists each entity whose Position has been added or written since the last tick.
  void find_near(const Region& shape, const Point& center, std::vector<std::uint32_t>& slots) const;

  [[nodiscard]] std::uint64_t order_of(const Point& point) const { return grid_.order_of(point); }
  /// An upper bound on the number of entities in the shape.
  [[nodiscard]] std::size_t count_near(const Region& shape, const Point& center) const;

 private:
  class CrossingSearch;

  [[nodiscard]] Point previous_position(std::uint32_t place) const;
  void relocate(std::uint32_t place);
  void touch(std::uint32_t slot);
  const TickChanges& changes_;
  const Locator& locator_;
  const Table& table_;
  SpatialGrid grid_;
  /// By part.
  std::vector<SpatialGrid::Steps> steps_;
};

}  // namespace mayfly::detail
