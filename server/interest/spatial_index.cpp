#include "spatial_index.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include "mayfly/core/prefetch.h"

namespace mayfly::detail {
namespace {

/// Three cell coordinates fit in a 64-bit key. Positions beyond that range are clamped to the outermost cells.
constexpr int coordinate_bits = 21;
constexpr std::int32_t outermost = (1 << (coordinate_bits - 1)) - 1;

std::uint64_t key_of(std::int32_t x, std::int32_t y, std::int32_t z) {
  const auto part = [](std::int32_t coordinate) { return static_cast<std::uint64_t>(coordinate) + outermost; };
  return (part(x) << coordinate_bits | part(y)) << coordinate_bits | part(z);
}

/// An upper bound on the distance. Infinite if either point is `nowhere`.
double length_of_move(const Point& from, const Point& to) {
  const double length = std::abs(to.x - from.x) + std::abs(to.y - from.y) + std::abs(to.z - from.z);
  return std::isnan(length) ? std::numeric_limits<double>::infinity() : length;
}

}  // namespace

bool SpatialIndex::Range::contains(Coordinates at) const {
  return at.x >= low.x && at.x <= high.x && at.y >= low.y && at.y <= high.y && at.z >= low.z && at.z <= high.z;
}

SpatialIndex::SpatialIndex(const Replica& replica, const Locator& locator, double cell_size)
    : locator_(locator), cells_per_unit_(1 / cell_size), entries_(replica.slot_count()) {
  for (std::uint32_t slot = 0; slot < replica.slot_count(); ++slot) {
    const Point position = locator.of_slot(slot);
    insert({position, position, slot});
  }
}

[[gnu::flatten]] void SpatialIndex::update(const TickChanges& changes) {
  const Journal& journal = changes.journal();
  entries_.resize(journal.replica().slot_count());
  for (const std::uint32_t slot : journal.touched()) {
    extract(slot, nowhere);
    insert({nowhere, locator_.of_slot(slot), slot});
  }
  const std::span<const ChangedRow> rows = changes.table(locator_.table()).rows();
  const auto slot_at = [&](std::size_t index) {
    return journal.replica().info({locator_.table(), rows[index].place}).slot;
  };
  for (std::size_t index = 0; index < rows.size(); ++index) {
    // Each moved entity is likely to be in a different cell, which is a cache miss.
    constexpr std::size_t lead = 12;
    const Entry later = entries_[slot_at(std::min(index + lead, rows.size() - 1))];
    if (later.cell != none) prefetch(&cells_[later.cell].positions[later.member].y);
    if (!journal.is_touched(slot_at(index))) move(slot_at(index), locator_.at_place(rows[index].place));
  }
}

void SpatialIndex::end_tick(const Journal& journal) {
  for (const std::uint32_t slot : journal.deleted()) extract(slot, nowhere);

  for (const std::uint32_t index : changed_cells_) {
    Cell& cell = cells_[index];
    cell.changed = false;
    cell.longest_move = 0;
    cell.previous_positions = cell.positions;
    cell.departed.clear();
    if (!cell.members.empty()) continue;
    cells_by_key_.erase(key_of(cell.at.x, cell.at.y, cell.at.z));
    if (--layers_[cell.at.y] == 0) layers_.erase(cell.at.y);
    cell = {};
    free_cells_.push_back(index);
  }
  changed_cells_.clear();
}

template <class Visit>
void SpatialIndex::each_cell(const Range& range, Visit visit) const {
  const auto columns = static_cast<std::size_t>(range.high.x - range.low.x + 1) * (range.high.z - range.low.z + 1);
  const auto first_layer = layers_.lower_bound(range.low.y);
  const auto last_layer = layers_.upper_bound(range.high.y);
  if (columns * static_cast<std::size_t>(std::distance(first_layer, last_layer)) > cells_.size()) {
    for (const Cell& cell : cells_) {
      if (range.contains(cell.at)) visit(cell);
    }
    return;
  }
  for (auto layer = first_layer; layer != last_layer; ++layer) {
    for (std::int32_t x = range.low.x; x <= range.high.x; ++x) {
      for (std::int32_t z = range.low.z; z <= range.high.z; ++z) {
        const auto found = cells_by_key_.find(key_of(x, layer->first, z));
        if (found != cells_by_key_.end()) visit(cells_[found->second]);
      }
    }
  }
}

void SpatialIndex::find_crossings(const Region& shape, const Point& before, const Point& now,
                                  std::vector<std::uint32_t>& slots) const {
  const bool has_moved = before != now;
  if (!has_moved && changed_cells_.empty()) return;
  const auto visit = [&](const Cell& cell) {
    if (has_moved || cell.changed) scan(cell, shape, before, now, slots);
  };

  std::optional<Range> scanned;
  if (is_somewhere(now)) each_cell(scanned.emplace(range_of(shape, now)), visit);
  if (!has_moved || !is_somewhere(before)) return;
  const Range left = range_of(shape, before);
  if (scanned && left.low == scanned->low && left.high == scanned->high) return;
  each_cell(left, [&](const Cell& cell) {
    if (!scanned || !scanned->contains(cell.at)) visit(cell);
  });
}

// A Z-order curve over x and z.
std::uint64_t SpatialIndex::order_of(const Point& point) const {
  if (!is_somewhere(point)) return 0;
  const Coordinates at = cell_of(point);
  const auto x = static_cast<std::uint64_t>(at.x) + outermost;
  const auto z = static_cast<std::uint64_t>(at.z) + outermost;
  std::uint64_t order = 0;
  for (int bit = 0; bit < coordinate_bits; ++bit) order |= ((x >> bit & 1U) << 1U | (z >> bit & 1U)) << 2 * bit;
  return order;
}

std::size_t SpatialIndex::count_near(const Region& shape, const Point& center) const {
  std::size_t count = 0;
  if (is_somewhere(center)) each_cell(range_of(shape, center), [&](const Cell& cell) { count += cell.members.size(); });
  return count;
}

SpatialIndex::Coordinates SpatialIndex::cell_of(const Point& point) const {
  const auto along = [this](double coordinate) {
    // Shifted to be non-negative, so that the conversion rounds down.
    const double cell = std::clamp<double>(coordinate * cells_per_unit_, -outermost, outermost);
    return static_cast<std::int32_t>(cell + outermost) - outermost;
  };
  return {along(point.x), along(point.y), along(point.z)};
}

SpatialIndex::Range SpatialIndex::range_of(const Region& shape, const Point& center) const {
  const auto corner = [&](double sign) {
    const auto along = [sign](double middle, double reach) {
      // Padded, since contains() rounds differently. If the square of `reach` overflows, the shape contains everything.
      const double edge = middle + sign * (reach + (reach + std::abs(middle)) * 1e-12);
      return std::isnan(edge) || std::isinf(reach * reach) ? sign * std::numeric_limits<double>::infinity() : edge;
    };
    return cell_of(
        {along(center.x, shape.reach().x), along(center.y, shape.reach().y), along(center.z, shape.reach().z)});
  };
  return {corner(-1), corner(1)};
}

[[gnu::flatten]] void SpatialIndex::scan(const Cell& cell, const Region& shape, const Point& before, const Point& now,
                                         std::vector<std::uint32_t>& slots) {
  const auto test = [&](const Point& from, const Point& to, std::uint32_t slot) {
    if (shape.contains(before, from) != shape.contains(now, to)) slots.push_back(slot);
  };
  for (const Track& track : cell.departed) test(track.before, track.now, track.slot);

  // Only entities this close to the boundary can have crossed it. The last term is a generous bound on rounding error.
  const double size =
      length_of_move({}, now) + shape.reach().x + shape.reach().z + (std::isinf(shape.reach().y) ? 0 : shape.reach().y);
  const double distance = (cell.longest_move + length_of_move(before, now)) * 1.000'001 + size * 1e-9;
  shape.with_edge_test(now, distance, [&](auto is_near) {
    const std::span<const Point> positions = cell.positions;
    for (std::size_t member = 0; member < positions.size(); ++member) {
      if (is_near(positions[member])) [[unlikely]] {
        test(cell.previous_positions[member], positions[member], cell.members[member]);
      }
    }
  });
}

void SpatialIndex::move(std::uint32_t slot, const Point& to) {
  const Entry entry = entries_[slot];
  if (entry.cell != none && is_somewhere(to) && cells_[entry.cell].at == cell_of(to)) {
    Cell& cell = change(entry.cell);
    cell.longest_move =
        std::max(cell.longest_move, length_of_move(std::exchange(cell.positions[entry.member], to), to));
  } else {
    insert({extract(slot, to), to, slot});
  }
}

[[gnu::noinline]] void SpatialIndex::insert(const Track& track) {
  if (!is_somewhere(track.now)) return;
  const Coordinates at = cell_of(track.now);
  const auto [found, is_new] = cells_by_key_.try_emplace(key_of(at.x, at.y, at.z));
  if (is_new) {
    if (free_cells_.empty()) {
      free_cells_.push_back(static_cast<std::uint32_t>(cells_.size()));
      cells_.emplace_back();
    }
    found.value() = free_cells_.back();
    free_cells_.pop_back();
    cells_[found->second].at = at;
    ++layers_[at.y];
  }
  Cell& cell = change(found->second);
  entries_[track.slot] = {found->second, static_cast<std::uint32_t>(cell.members.size())};
  cell.members.push_back(track.slot);
  cell.previous_positions.push_back(track.before);
  cell.positions.push_back(track.now);
  cell.longest_move = std::max(cell.longest_move, length_of_move(track.before, track.now));
}

Point SpatialIndex::extract(std::uint32_t slot, const Point& to) {
  const Entry entry = entries_[slot];
  if (entry.cell == none) return nowhere;
  Cell& cell = change(entry.cell);
  const Point before = cell.previous_positions[entry.member];
  cell.departed.push_back({before, to, slot});
  entries_[cell.members.back()].member = entry.member;
  const auto take_out = [&entry](auto& list) {
    list[entry.member] = list.back();
    list.pop_back();
  };
  take_out(cell.members);
  take_out(cell.positions);
  take_out(cell.previous_positions);
  entries_[slot] = {};
  return before;
}

SpatialIndex::Cell& SpatialIndex::change(std::uint32_t cell) {
  if (!std::exchange(cells_[cell].changed, true)) changed_cells_.push_back(cell);
  return cells_[cell];
}

}  // namespace mayfly::detail
