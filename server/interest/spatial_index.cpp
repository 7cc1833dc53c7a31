#include "spatial_index.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "mayfly/core/compiler.h"

namespace mayfly::detail {
namespace {

/// An upper bound on the distance. Infinite if either point is `nowhere`.
double length_of_move(const Point& from, const Point& to) {
  const double length = std::abs(to.x - from.x) + std::abs(to.y - from.y) + std::abs(to.z - from.z);
  return std::isnan(length) ? std::numeric_limits<double>::infinity() : length;
}

}  // namespace

SpatialIndex::SpatialIndex(const TickChanges& changes, const Locator& locator, double cell_size)
    : changes_(changes),
      locator_(locator),
      table_(changes.journal().replica().table(locator.table())),
      grid_(cell_size) {
  grid_.set_place_count(table_.place_count());
  for (std::uint32_t place = 0; place < table_.place_count(); ++place) {
    if (table_.occupied(place) && !changes.journal().removed({locator.table(), place}))
      grid_.insert(place, locator.at_place(place), 0);
  }
}

std::size_t SpatialIndex::begin_update(std::size_t thread_count) {
  // Fewer rows take less time than waking a thread.
  constexpr std::size_t least_part_size = 4096;
  grid_.set_place_count(table_.place_count());
  steps_.resize(
      std::clamp<std::size_t>(changes_.table(locator_.table()).rows().size() / least_part_size, 1, thread_count));
  return steps_.size();
}

MAYFLY_FLATTEN void SpatialIndex::step(std::size_t part) {
  const std::span<const WrittenRow> rows = changes_.table(locator_.table()).rows();
  const std::size_t first = rows.size() * part / steps_.size();
  const std::size_t end = rows.size() * (part + 1) / steps_.size();
  locator_.with_floats(
      [&](auto position_of) { grid_.step_all(rows.subspan(first, end - first), position_of, steps_[part]); });
}

void SpatialIndex::finish_update() {
  for (const SpatialGrid::Steps& steps : steps_) {
    grid_.note_steps(steps);
    for (const std::uint32_t place : steps.skipped) relocate(place);
  }
  for (const std::uint32_t slot : changes_.journal().touched()) touch(slot);
}

void SpatialIndex::relocate(std::uint32_t place) {
  const Point before = locator_.before_step(place);
  const Point now = locator_.at_place(place);
  const double move = length_of_move(before, now);
  const bool is_jump = move > grid_.longest_step();
  grid_.erase(place);
  grid_.insert(place, now, is_jump ? 0 : move);
  if (!is_jump) return;
  const SpatialGrid::Jump jump{before, now, table_.info(place).slot};
  grid_.add_jump(before, jump);
  if (!is_somewhere(before) || (is_somewhere(now) && grid_.cell_of(before) != grid_.cell_of(now)))
    grid_.add_jump(now, jump);
}

void SpatialIndex::touch(std::uint32_t slot) {
  const Journal& journal = changes_.journal();
  journal.each_row(slot, [&](RowRef row) {
    if (row.table != locator_.table()) return;
    const Point before = previous_position(row.place);
    grid_.add_jump(before, {before, nowhere, slot});
    if (journal.removed(row)) return grid_.erase(row.place);
    const Point now = locator_.at_place(row.place);
    if (journal.added(row)) grid_.insert(row.place, now, 0);
    grid_.add_jump(now, {nowhere, now, slot});
  });
}

void SpatialIndex::end_tick() {
  const Journal& journal = changes_.journal();
  for (const std::uint32_t slot : journal.deleted()) {
    for (const RowRef row : journal.replica().record(slot).rows) {
      if (row.table == locator_.table()) grid_.erase(row.place);
    }
  }
  grid_.end_tick();
}

Point SpatialIndex::previous_position(std::uint32_t place) const {
  const TableJournal& journal = changes_.journal().table(locator_.table());
  if (journal.has(place, TableJournal::Added)) return nowhere;
  return journal.has(place, TableJournal::Written) ? locator_.before_step(place) : locator_.at_place(place);
}

/// Tests the members of many cells together: first all of them as floats, and then the few near the edge exactly.
class SpatialIndex::CrossingSearch {
 public:
  CrossingSearch(const SpatialIndex& index, const Region& shape, const Point& before, const Point& now,
                 std::vector<std::uint32_t>& slots)
      : index_(index), shape_(shape), before_(before), now_(now), slots_(slots) {
    const Point& reach = shape.reach();
    const bool is_flat = shape.kind() == ShapeEdge::Kind::Cylinder;
    // A generous bound on the error of rounding to floats.
    const double size =
        std::abs(now.x) + std::abs(now.z) + reach.x + reach.z + (is_flat ? 0 : std::abs(now.y) + reach.y);
    const double slack = length_of_move(before, now) * 1.000'001 + (size + index.grid_.longest_step()) * 2e-6;
    edge_ = {shape.kind(), to_floats(now), to_floats(reach), static_cast<float>(slack)};
  }

  void add(const SpatialGrid::Cell& cell) {
    for (const SpatialGrid::Jump& jump : cell.jumps) {
      if (crosses(jump.before, jump.now)) slots_.push_back(jump.slot);
    }
    for (std::span<const std::uint32_t> rest = cell.blocks; !rest.empty();) {
      const std::size_t count = std::min(rest.size(), max_blocks - block_count_);
      std::uint32_t* const listed = blocks_.data() + block_count_;
      for (std::size_t index = 0; index < count; ++index)
        prefetch(index_.grid_.blocks() + (listed[index] = rest[index]), sizeof(MemberBlock));
      rest = rest.subspan(count);
      block_count_ += count;
      if (block_count_ == max_blocks) flush();
    }
  }

  MAYFLY_NOINLINE void flush() {
    std::array<std::uint64_t, max_blocks / 8> near{};
    scan_edge(edge_, index_.grid_.blocks(), {blocks_.data(), std::exchange(block_count_, 0)},
              reinterpret_cast<std::uint8_t*>(near.data()));
    // The rows are listed first and tested afterwards, so that their cache misses overlap.
    std::array<std::uint32_t, max_blocks * MemberBlock::size> places;
    std::size_t count = 0;
    const std::uint8_t* const flags = index_.changes_.journal().table(index_.locator_.table()).flags.data();
    for (std::uint32_t word = 0; word < near.size(); ++word) {
      for (std::uint64_t rest = near[word]; rest != 0; rest &= rest - 1) {
        const std::uint32_t member = 64 * word + static_cast<std::uint32_t>(std::countr_zero(rest));
        const std::uint32_t place =
            index_.grid_.place_at(blocks_[member / MemberBlock::size], member % MemberBlock::size);
        if (place == SpatialGrid::none) continue;
        const std::int64_t* const cells = index_.table_.view(places[count++] = place).columns.data();
        prefetch(cells);
        prefetch(cells + index_.table_.stride() - 1);
        prefetch(&index_.table_.info(place));
        prefetch(flags + place);
      }
    }
    for (const std::uint32_t place : std::span(places).first(count)) {
      if (crosses(index_.previous_position(place), index_.locator_.at_place(place)))
        slots_.push_back(index_.table_.info(place).slot);
    }
  }

 private:
  static constexpr std::size_t max_blocks = 128;

  [[nodiscard]] bool crosses(const Point& from, const Point& to) const {
    return shape_.contains(before_, from) != shape_.contains(now_, to);
  }

  const SpatialIndex& index_;
  const Region& shape_;
  Point before_;
  Point now_;
  std::vector<std::uint32_t>& slots_;
  ShapeEdge edge_{};
  std::array<std::uint32_t, max_blocks> blocks_;
  std::size_t block_count_ = 0;
};

MAYFLY_FLATTEN void SpatialIndex::find_crossings(const Region& shape, const Point& before, const Point& now,
                                                 std::vector<std::uint32_t>& slots) const {
  const bool has_moved = before != now;
  if (!has_moved && !grid_.has_changed()) return;
  CrossingSearch search(*this, shape, before, now, slots);
  std::optional<SpatialGrid::Range> scanned;
  if (is_somewhere(now)) {
    grid_.each_cell(scanned.emplace(grid_.range_of(shape, now)), [&](const SpatialGrid::Cell& cell) {
      if (has_moved || cell.has_changed) search.add(cell);
    });
  }
  if (has_moved && is_somewhere(before)) {
    if (const SpatialGrid::Range left = grid_.range_of(shape, before); left != scanned) {
      grid_.each_cell(left, [&](const SpatialGrid::Cell& cell) {
        if (!scanned || !scanned->contains(cell.at)) search.add(cell);
      });
    }
  }
  search.flush();
}

void SpatialIndex::find_near(const Region& shape, const Point& center, std::vector<std::uint32_t>& slots) const {
  if (!is_somewhere(center)) return;
  grid_.each_cell(grid_.range_of(shape, center), [&](const SpatialGrid::Cell& cell) {
    for (std::uint32_t member = 0; member < cell.member_count; ++member) {
      const std::uint32_t place = grid_.place_at(cell.blocks[member / MemberBlock::size], member % MemberBlock::size);
      slots.push_back(table_.info(place).slot);
    }
  });
  const TableJournal& journal = changes_.journal().table(locator_.table());
  for (const std::uint32_t place : journal.added) slots.push_back(table_.info(place).slot);
  for (const WrittenRow row : journal.written) {
    if (shape.contains(center, locator_.at_place(row.place))) slots.push_back(table_.info(row.place).slot);
  }
}

std::size_t SpatialIndex::count_near(const Region& shape, const Point& center) const {
  std::size_t count = 0;
  if (is_somewhere(center))
    grid_.each_cell(grid_.range_of(shape, center), [&](const SpatialGrid::Cell& cell) { count += cell.member_count; });
  return count;
}

}  // namespace mayfly::detail
