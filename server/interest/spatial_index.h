#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "base/flat_map.h"
#include "locator.h"
#include "protocol/tick_changes.h"
#include "region.h"

namespace mayfly::detail {

/// A spatial hash grid of entities' current and previous positions.
///
/// Listing the entities inside a shape would give each client hundreds to look up in every tick. A client's view
/// changes only when an entity crosses a boundary, so the index finds the crossings instead, using only arithmetic. An
/// entity that the journal has touched is treated as moving to `nowhere` and back, so that it crosses every shape
/// containing it.
class SpatialIndex {
 public:
  /// Construct between TickChanges::encode() and the end of the tick. No crossings are reported for that tick.
  SpatialIndex(const Replica& replica, const Locator& locator, double cell_size);

  void update(const TickChanges& changes);
  void end_tick(const Journal& journal);

  /// Appends the entities that have entered or left the shape, whose centre has moved from `before` to `now`.
  void find_crossings(const Region& shape, const Point& before, const Point& now,
                      std::vector<std::uint32_t>& slots) const;
  /// A sort key that mostly keeps nearby points together.
  [[nodiscard]] std::uint64_t order_of(const Point& point) const;
  /// An upper bound on the number of entities in the shape.
  [[nodiscard]] std::size_t count_near(const Region& shape, const Point& center) const;

 private:
  static constexpr std::uint32_t none = ~0U;

  struct Track {
    Point before;
    Point now;
    std::uint32_t slot;
  };

  struct Coordinates {
    std::int32_t x, y, z;
    bool operator==(const Coordinates&) const = default;
  };

  struct Cell {
    Coordinates at{};
    // Parallel arrays of slots, positions and last tick's positions, since a scan reads little but `positions`.
    std::vector<std::uint32_t> members;
    std::vector<Point> positions;
    std::vector<Point> previous_positions;
    /// An upper bound on how far any member has moved in this tick.
    double longest_move = 0;
    /// The entities that left the cell in this tick.
    std::vector<Track> departed;
    bool changed = false;
  };

  struct Entry {
    std::uint32_t cell = none;
    std::uint32_t member = 0;
  };

  struct Range {
    Coordinates low, high;
    [[nodiscard]] bool contains(Coordinates at) const;
  };

  [[nodiscard]] Coordinates cell_of(const Point& point) const;
  [[nodiscard]] Range range_of(const Region& shape, const Point& center) const;
  template <class Visit>
  void each_cell(const Range& range, Visit visit) const;

  static void scan(const Cell& cell, const Region& shape, const Point& before, const Point& now,
                   std::vector<std::uint32_t>& slots);
  void move(std::uint32_t slot, const Point& to);
  void insert(const Track& track);
  /// Removes the entity from its cell, and returns its position in the last tick.
  Point extract(std::uint32_t slot, const Point& to);
  Cell& change(std::uint32_t cell);

  const Locator& locator_;
  double cells_per_unit_;
  std::vector<Cell> cells_;
  std::vector<std::uint32_t> free_cells_;
  FlatMap<std::uint64_t, std::uint32_t> cells_by_key_;
  /// The number of cells at each y, so that an infinitely tall cylinder visits only the occupied layers.
  std::map<std::int32_t, std::size_t> layers_;
  /// By slot.
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> changed_cells_;
};

}  // namespace mayfly::detail
