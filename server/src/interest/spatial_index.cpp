#include "interest/spatial_index.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mayfly::detail {
namespace {

/// Three coordinates fit in a key. The outermost cells hold all that lies beyond them.
constexpr int coordinate_bits = 21;
constexpr std::int32_t outermost = (1 << (coordinate_bits - 1)) - 1;

std::uint64_t key_of(std::int32_t x, std::int32_t y, std::int32_t z) {
  const auto part = [](std::int32_t coordinate) { return static_cast<std::uint64_t>(coordinate) + outermost; };
  return (part(x) << coordinate_bits | part(y)) << coordinate_bits | part(z);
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
    moved_slots_.push_back(slot);
  }
  for (const ChangedRow& row : changes.table(locator_.table()).rows()) {
    const std::uint32_t slot = journal.replica().info({locator_.table(), row.place}).slot;
    if (!journal.is_touched(slot)) move(slot, locator_.at_place(row.place));
  }
}

void SpatialIndex::end_tick(const Journal& journal) {
  for (const std::uint32_t slot : journal.deleted()) extract(slot, nowhere);
  for (const std::uint32_t slot : moved_slots_) {
    if (entries_[slot].cell == none) continue;
    Track& track = cells_[entries_[slot].cell].members[entries_[slot].member];
    track.before = track.now;
  }
  for (const std::uint32_t index : changed_cells_) {
    Cell& cell = cells_[index];
    cell.changed = false;
    cell.departed.clear();
    if (!cell.members.empty()) continue;
    cells_by_key_.erase(key_of(cell.at.x, cell.at.y, cell.at.z));
    if (--layers_[cell.at.y] == 0) layers_.erase(cell.at.y);
    cell = {};
    free_cells_.push_back(index);
  }
  changed_cells_.clear();
  moved_slots_.clear();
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
  const auto scan = [&](const Cell& cell) {
    if (!has_moved && !cell.changed) return;
    shape.with_test([&, before = before, now = now](auto contains) {
      for (const std::vector<Track>* tracks : {&cell.members, &cell.departed}) {
        for (const Track& track : *tracks) {
          if (contains(before, track.before) != contains(now, track.now)) [[unlikely]]
            slots.push_back(track.slot);
        }
      }
    });
  };

  std::optional<Range> scanned;
  if (is_somewhere(now)) each_cell(scanned.emplace(range_of(shape, now)), scan);
  if (!has_moved || !is_somewhere(before)) return;
  const Range left = range_of(shape, before);
  if (scanned && left.low == scanned->low && left.high == scanned->high) return;
  each_cell(left, [&](const Cell& cell) {
    if (!scanned || !scanned->contains(cell.at)) scan(cell);
  });
}

std::size_t SpatialIndex::count_near(const Region& shape, const Point& center) const {
  std::size_t count = 0;
  if (is_somewhere(center)) each_cell(range_of(shape, center), [&](const Cell& cell) { count += cell.members.size(); });
  return count;
}

SpatialIndex::Coordinates SpatialIndex::cell_of(const Point& point) const {
  const auto along = [this](double coordinate) {
    // Shifted so that converting rounds down.
    const double cell = std::clamp<double>(coordinate * cells_per_unit_, -outermost, outermost);
    return static_cast<std::int32_t>(cell + outermost) - outermost;
  };
  return {along(point.x), along(point.y), along(point.z)};
}

SpatialIndex::Range SpatialIndex::range_of(const Region& shape, const Point& center) const {
  const auto corner = [&](double sign) {
    const auto along = [sign](double middle, double reach) {
      // A little further, since contains() rounds in its own way. A reach whose square overflows contains everything.
      const double edge = middle + sign * (reach + (reach + std::abs(middle)) * 1e-12);
      return std::isnan(edge) || std::isinf(reach * reach) ? sign * std::numeric_limits<double>::infinity() : edge;
    };
    return cell_of(
        {along(center.x, shape.reach().x), along(center.y, shape.reach().y), along(center.z, shape.reach().z)});
  };
  return {corner(-1), corner(1)};
}

void SpatialIndex::move(std::uint32_t slot, const Point& to) {
  moved_slots_.push_back(slot);
  const Entry entry = entries_[slot];
  if (entry.cell != none && is_somewhere(to) && cells_[entry.cell].at == cell_of(to)) {
    change(entry.cell).members[entry.member].now = to;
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
  std::vector<Track>& members = change(found->second).members;
  entries_[track.slot] = {found->second, static_cast<std::uint32_t>(members.size())};
  members.push_back(track);
}

Point SpatialIndex::extract(std::uint32_t slot, const Point& to) {
  const Entry entry = entries_[slot];
  if (entry.cell == none) return nowhere;
  Cell& cell = change(entry.cell);
  const Point before = cell.members[entry.member].before;
  cell.departed.push_back({before, to, slot});
  cell.members[entry.member] = cell.members.back();
  entries_[cell.members.back().slot].member = entry.member;
  cell.members.pop_back();
  entries_[slot] = {};
  return before;
}

SpatialIndex::Cell& SpatialIndex::change(std::uint32_t cell) {
  if (!std::exchange(cells_[cell].changed, true)) changed_cells_.push_back(cell);
  return cells_[cell];
}

}  // namespace mayfly::detail
