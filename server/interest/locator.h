#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "mayfly/reactive/standard.h"
#include "protocol/replica.h"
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

  [[nodiscard]] Point at_place(std::uint32_t place) const {
    const std::span<const std::int64_t> columns = table_.view(place).columns;
    const auto read = [this](std::int64_t column) {
      return quantiser_ ? quantiser_->dequantise<double>(column) : std::bit_cast<double>(column);
    };
    return or_nowhere({read(columns[0]), read(columns[1]), read(columns[2])});
  }

  /// Returns `nowhere` for an entity with no Position.
  [[nodiscard]] Point of_slot(std::uint32_t slot) const {
    for (const RowRef row : replica_.record(slot).rows) {
      if (row.table == table()) return at_place(row.place);
    }
    return nowhere;
  }

 private:
  const Replica& replica_;
  const Table& table_;
  std::optional<Quantiser> quantiser_;
};

}  // namespace mayfly::detail
