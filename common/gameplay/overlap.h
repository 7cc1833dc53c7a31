#pragma once

#include <optional>

#include "hull.h"

namespace mayfly::detail {

struct Overlap {
  /// From the first hull towards the second.
  Vec2 normal{};
  double depth = 0;
};

/// Empty if the hulls are apart or only touch.
std::optional<Overlap> find_overlap(const Hull& first, const Hull& second);

}  // namespace mayfly::detail
