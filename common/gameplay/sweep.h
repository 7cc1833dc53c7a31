#pragma once

#include <optional>

#include "hull.h"

// Box2D's casts are not used: they stop a fixed centimetre short and use floats, which suits only worlds in metres.
namespace mayfly::detail {

struct Impact {
  /// The fraction of the step taken before the impact.
  double fraction = 0;
  /// From the moving shape towards the obstacle.
  Vec2 normal{};
};

/// A swept hull may sink in by this fraction of its inner radius before it hits, so it glides over seams in a floor.
inline constexpr double sweep_skin = 0.02;

/// A hull that is already deeper than the skin hits at fraction 0, unless the step takes it no deeper.
std::optional<Impact> sweep(const Hull& moving, Vec2 step, const Hull& obstacle);
/// A point that starts inside the obstacle hits at fraction 0.
std::optional<Impact> sweep(Vec2 point, Vec2 step, const Hull& obstacle);

}  // namespace mayfly::detail
