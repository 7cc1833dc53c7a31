#pragma once

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>

namespace mayfly {

/// In any unit. As on a screen, y grows downwards, so a positive rotation is clockwise.
using Vec2 = glm::dvec2;

[[nodiscard]] Vec2 rotated(Vec2 vector, double radians);

/// A local component: where an entity is for motion, collision and drawing.
struct Transform {
  Vec2 position{};
  double rotation{};
  Vec2 scale{1, 1};

  [[nodiscard]] Vec2 to_world(Vec2 local) const { return position + rotated(local * scale, rotation); }
  /// The scale factor for a circle, which stays round.
  [[nodiscard]] double least_scale() const { return (std::min)(std::abs(scale.x), std::abs(scale.y)); }
  bool operator==(const Transform&) const = default;
};

}  // namespace mayfly
