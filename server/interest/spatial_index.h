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

/// A hashed grid of where entities are, and where they were a tick ago.
///
/// Asking which entities are in a shape would hand each client hundreds to look up in every tick. What a client sees
/// changes only when something crosses an edge, so the index answers that instead, by arithmetic alone. A touched
/// entity counts as leaving for nowhere and coming back, which makes it cross every shape that it is in.
class SpatialIndex {
 public:
  /// Call it between TickChanges::code() and the end of the tick. Nothing has crossed anything in that tick.
  SpatialIndex(const Replica& replica, const Locator& locator, double cell_size);

  void update(const TickChanges& changes);
  void end_tick(const Journal& journal);

  /// Appends the entities that are inside the shape at `now` and were not inside it at `before`, or the reverse.
  void find_crossings(const Region& shape, const Point& before, const Point& now,
                      std::vector<std::uint32_t>& slots) const;
  /// Points that are near each other mostly get numbers that are.
  [[nodiscard]] std::uint64_t order_of(const Point& point) const;
  /// At least as many as the shape contains.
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
    // Its members, where they are now, and where they were a tick ago. A scan reads little but the positions.
    std::vector<std::uint32_t> members;
    std::vector<Point> positions;
    std::vector<Point> befores;
    /// No member has moved further in this tick.
    double longest_move = 0;
    /// Those that left it in this tick.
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
  /// Returns where it was a tick ago.
  Point extract(std::uint32_t slot, const Point& to);
  Cell& change(std::uint32_t cell);

  const Locator& locator_;
  double cells_per_unit_;
  std::vector<Cell> cells_;
  std::vector<std::uint32_t> free_cells_;
  FlatMap<std::uint64_t, std::uint32_t> cells_by_key_;
  /// How many cells each height has, so that an endless cylinder visits only those heights.
  std::map<std::int32_t, std::size_t> layers_;
  /// By slot.
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> changed_cells_;
};

}  // namespace mayfly::detail
