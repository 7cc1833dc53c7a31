#pragma once

#include <optional>

#include "spatial_index.h"

namespace mayfly::detail {

/// Keeping the index costs time in every tick, so a world has one only from the first query with a shape.
struct LazyIndex : std::optional<SpatialIndex> {
  /// It is built when the tick is sent.
  bool is_wanted = false;
};

}  // namespace mayfly::detail
