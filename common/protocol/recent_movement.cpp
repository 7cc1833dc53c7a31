#include "recent_movement.h"

#include <algorithm>
#include <chrono>

namespace mayfly::detail {
namespace {

// A period lasts at least this long, and for at least this many ticks.
constexpr Duration shortest_period = std::chrono::milliseconds{190};
constexpr std::uint64_t least_period_ticks = 4;

/// As a bound, this sends all 64 bits.
constexpr std::uint64_t unbounded = INT64_MAX;

/// The sum keeps the lowest bit of both, since a bound also says which bits may have changed.
std::uint64_t add_distances(std::uint64_t left, std::uint64_t right) {
  const std::uint64_t both = left | right;
  return std::min((left + right) | (both & (0 - both)), unbounded);
}

}  // namespace

RecentMovement::RecentMovement(const TickChanges& changes, std::uint64_t tick, TimePoint now)
    : changes_(changes),
      first_tick_(tick),
      period_began_(now),
      before_current_(tick - 1),
      before_previous_(tick - 1),
      tables_(changes.journal().replica().tables().size()) {}

void RecentMovement::update(std::uint64_t tick, TimePoint now) {
  if (now - period_began_ >= shortest_period && tick - before_current_ > least_period_ticks) {
    ++period_;
    period_began_ = now;
    before_previous_ = std::exchange(before_current_, tick - 1);
  }
  Journal& journal = changes_.journal();
  for (const std::uint32_t index : journal.changed_tables()) {
    detail::Table& rows = journal.replica().table(index);
    if (!rows.type().is_latest) continue;
    Table& table = tables_[index];
    table.column_count_ = rows.column_count();
    table.window_start_ = before_previous_;
    table.moved_.assign(rows.column_count(), 0);
    table.grow(rows.place_count(), first_tick_);
    for (const std::uint32_t place : journal.table(index).added) table.reset(place, tick);
    for (const WrittenRow row : changes_.table(index).rows())
      table.move(row.place, rows.steps(row.place), period_, tick);
  }
}

void RecentMovement::Table::grow(std::uint32_t place_count, std::uint64_t first_tick) {
  histories_.resize(place_count, {0, first_tick - 1, 0, 0});
  distances_.resize(place_count * column_count_);
  results_.resize(place_count * (column_count_ + 1));
}

void RecentMovement::Table::reset(std::uint32_t place, std::uint64_t tick) { histories_[place] = {0, tick, 0, 0}; }

void RecentMovement::Table::move(std::uint32_t place, std::span<const std::int64_t> steps, std::uint64_t period,
                                 std::uint64_t tick) {
  History& history = histories_[place];
  const std::span<Distances> distances(distances_.data() + place * steps.size(), steps.size());
  if (history.period != period) {
    const bool follows = history.period + 1 == period;
    for (Distances& distance : distances) distance = {0, follows ? distance.current : 0};
    history = {period, history.last, history.last, follows ? history.before_current : history.last};
  }
  history.last = tick;

  std::int64_t* const results = results_.data() + place * (steps.size() + 1);
  for (std::size_t column = 0; column < steps.size(); ++column) {
    const auto step = static_cast<std::uint64_t>(steps[column]);
    Distances& distance = distances[column];
    distance.current = add_distances(distance.current, std::min({step, 0 - step, unbounded}));
    moved_[column] |= results[column] = static_cast<std::int64_t>(add_distances(distance.current, distance.previous));
  }
  results[steps.size()] = static_cast<std::int64_t>(window_start_ - std::min(window_start_, history.before_previous));
}

}  // namespace mayfly::detail
