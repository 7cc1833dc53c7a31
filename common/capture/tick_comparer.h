#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "compared_run.h"
#include "mayfly/capture/difference.h"
#include "recorded_server.h"
#include "value_comparer.h"

namespace mayfly::detail {

/// Compares two runs, tick by tick. Types and fields that only one schema has are ignored.
class TickComparer {
 public:
  using Side = ComparedRun;

  TickComparer(const SchemaModel& first, const SchemaModel& second);

  /// The first call compares all of the two worlds.
  std::optional<Difference> compare(std::uint64_t tick, const Side& first, const Side& second);

 private:
  using Sides = std::pair<const Side&, const Side&>;

  [[nodiscard]] std::vector<std::uint64_t> entities_to_compare(Sides sides);
  [[nodiscard]] std::optional<Difference> compare_entity(std::uint64_t entity, Sides sides) const;
  [[nodiscard]] std::optional<Difference> compare_rows(RowRef first, RowRef second, Sides sides) const;
  [[nodiscard]] std::optional<Difference> compare_events(Sides sides) const;

  ValueComparer values_;
  bool has_one_schema_;
  bool has_compared_ = false;
  /// Entities whose values could not all be compared when they changed.
  std::set<std::uint64_t> deferred_entities_;
};

}  // namespace mayfly::detail
