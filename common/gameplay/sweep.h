#pragma once

#include <optional>

#include "hull.h"

// Box2D's own casts stop a fixed centimetre short and work in floats, which suits only worlds in metres.
namespace mayfly::detail {

struct Impact {
  /// Of the step.
  double fraction = 0;
  /// From what moves towards what it hits.
  Vec2 normal{};
};

/// A swept hull sinks in by this share of its inner radius before it hits. So it glides over the seams of a floor.
inline constexpr double sweep_skin = 0.02;

/// One that has sunk in further already hits at once, unless it is on its way out.
std::optional<Impact> sweep(const Hull& moving, Vec2 step, const Hull& obstacle);
/// A point inside hits at once.
std::optional<Impact> sweep(Vec2 point, Vec2 step, const Hull& obstacle);

}  // namespace mayfly::detail
