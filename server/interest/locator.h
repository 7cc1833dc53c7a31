#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include "mayfly/core/prefetch.h"
#include "mayfly/reactive/standard.h"
#include "protocol/replica.h"
#include "protocol/wrapping.h"
#include "region.h"
#include "schema/quantiser.h"

namespace mayfly::detail {

/// Reads positions from the replica, so they are quantised exactly as clients see them.
class Locator {
 public:
  explicit Locator(Replica& replica)
      : replica_(replica), table_(replica.table(replica.model().find_component(component_id<Position>)->index)) {
    if (const Column& column = table_.type().columns.front(); column.precision != 0) quantiser_.emplace(column);
  }

  [[nodiscard]] std::uint32_t table() const { return table_.type().index; }

  [[nodiscard]] Point at_place(std::uint32_t place) const { return point_of(table_.view(place).columns.data()); }

  /// Where a row that has changed in this tick was before.
  [[nodiscard]] Point before_step(std::uint32_t place) const {
    const std::int64_t* const cells = table_.view(place).columns.data();
    const std::array<std::int64_t, 3> before{wrapping_subtract(cells[0], cells[3]),
                                             wrapping_subtract(cells[1], cells[4]),
                                             wrapping_subtract(cells[2], cells[5])};
    return point_of(before.data());
  }

  /// Calls `loop` with a function from a place to its position as floats. That is faster than at_place(), but may
  /// round differently, and does not map NaNs to `nowhere`.
  template <class Loop>
  void with_floats(Loop loop) const {
    const auto as = [&](auto read) {
      loop([read, cells = table_.view(0).columns.data()](std::uint32_t place) {
        const std::int64_t* const row = cells + std::size_t{place} * 6;
        return to_floats({read(row[0]), read(row[1]), read(row[2])});
      });
    };
    if (!quantiser_) return as([](std::int64_t column) { return std::bit_cast<double>(column); });
    as([precision = precision_](std::int64_t column) { return static_cast<double>(column) * precision; });
  }

  /// An entity's Position.
  struct Row {
    std::uint32_t slot;
    std::uint32_t place;
  };

  [[nodiscard]] std::optional<Row> row_of(std::uint32_t slot) const {
    for (const RowRef row : replica_.record(slot).rows) {
      if (row.table == table()) return Row{slot, row.place};
    }
    return std::nullopt;
  }
  /// Returns `nowhere` for an entity with no Position.
  [[nodiscard]] Point of_slot(std::uint32_t slot) const {
    const std::optional<Row> row = row_of(slot);
    return row ? at_place(row->place) : nowhere;
  }
  void prefetch_place(std::uint32_t place) const {
    prefetch(table_.view(place).columns.data(), 3 * sizeof(std::int64_t));
  }

  [[nodiscard]] double coordinate_of(std::int64_t column) const {
    return quantiser_ ? quantiser_->dequantise<double>(column) : std::bit_cast<double>(column);
  }

 private:
  [[nodiscard]] Point point_of(const std::int64_t* columns) const {
    return or_nowhere({coordinate_of(columns[0]), coordinate_of(columns[1]), coordinate_of(columns[2])});
  }

  const Replica& replica_;
  const Table& table_;
  double precision_ = table_.type().columns.front().precision;
  std::optional<Quantiser> quantiser_;
};

}  // namespace mayfly::detail
