#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mayfly/core/bulk_vector.h"
#include "mayfly/core/time.h"
#include "tick_changes.h"

namespace mayfly::detail {

/// Bounds how far each column of each latest-wins row has moved in a recent window of ticks, which tells how many of
/// its low bits a datagram must carry.
///
/// The window is the current period and the one before. A longer one takes more bits, and outlasts more lost datagrams.
class RecentMovement {
 public:
  class Table {
   public:
    /// The window covers the changes after this tick.
    [[nodiscard]] std::uint64_t window_start() const { return window_start_; }
    /// False if no row that has changed in this tick has moved in this column.
    [[nodiscard]] bool has_moved(std::size_t column) const { return moved_[column] != 0; }

    // These two are only for a row that has changed in this tick.

    /// As write_low_bits() takes it.
    [[nodiscard]] std::int64_t bound(std::uint32_t place, std::size_t column) const {
      return results_[place * (column_count_ + 1) + column];
    }
    /// For how many ticks the row had been unchanged at window_start().
    [[nodiscard]] std::int64_t extra_age(std::uint32_t place) const { return bound(place, column_count_); }

   private:
    friend RecentMovement;

    /// The ticks of a row's last changes: the very last, and the last before its current and its previous period.
    struct History {
      std::uint64_t period;
      std::uint64_t last;
      std::uint64_t before_current;
      std::uint64_t before_previous;
    };

    struct Distances {
      std::uint64_t current;
      std::uint64_t previous;
    };

    void grow(std::uint32_t place_count, std::uint64_t first_tick);
    void reset(std::uint32_t place, std::uint64_t tick);
    void move(std::uint32_t place, std::span<const std::int64_t> steps, std::uint64_t period, std::uint64_t tick);

    std::size_t column_count_ = 0;
    std::uint64_t window_start_ = 0;
    std::vector<std::int64_t> moved_;
    // By place, and then by column.
    BulkVector<History> histories_;
    BulkVector<Distances> distances_;
    /// Each column's bound, and then the extra age.
    BulkVector<std::int64_t> results_;
  };

  /// Values from before `tick` are never used as a base, apart from those of the tick just before.
  RecentMovement(const TickChanges& changes, std::uint64_t tick, TimePoint now);

  /// Call it in each tick from the first, after TickChanges::encode().
  void update(std::uint64_t tick, TimePoint now);
  [[nodiscard]] const Table& table(std::uint32_t index) const { return tables_[index]; }

 private:
  const TickChanges& changes_;
  std::uint64_t first_tick_;
  /// Counts from 2, so that 0 is outside the window.
  std::uint64_t period_ = 2;
  TimePoint period_began_;
  // The ticks just before the current and the previous period.
  std::uint64_t before_current_;
  std::uint64_t before_previous_;
  std::vector<Table> tables_;
};

}  // namespace mayfly::detail
