#pragma once

#include <array>
#include <cstddef>
#include <glm/common.hpp>
#include <optional>
#include <span>

#include "mayfly/gameplay/figure.h"

namespace mayfly::detail {

inline double cross(Vec2 left, Vec2 right) { return left.x * right.y - left.y * right.x; }

struct Bounds {
  Vec2 lower;
  Vec2 upper;

  [[nodiscard]] Bounds swept(Vec2 step) const { return {glm::min(lower, lower + step), glm::max(upper, upper + step)}; }
  [[nodiscard]] bool contains(const Bounds& other) const {
    return lower.x <= other.lower.x && lower.y <= other.lower.y && upper.x >= other.upper.x && upper.y >= other.upper.y;
  }
  /// Box2D's tree uses floats, and cannot handle infinities.
  [[nodiscard]] bool is_in_range() const {
    constexpr double limit = 1e9;
    return lower.x >= -limit && lower.y >= -limit && upper.x <= limit && upper.y <= limit;
  }
};

/// A figure placed in the world: one point with a radius, or a clockwise polygon with no radius. All coordinates are
/// relative to `position`, so moving a hull is cheap and loses no precision far from the origin.
struct Hull {
  /// Empty if the figure has no area or is out of range.
  static std::optional<Hull> of(const Figure& figure, Vec2 offset, const Transform& transform);

  [[nodiscard]] std::span<const Vec2> corners() const { return {points.data(), count}; }
  /// Outward edge normals. Normal i belongs to the edge that starts at corner i.
  [[nodiscard]] std::span<const Vec2> faces() const { return {normals.data(), count > 1 ? count : 0}; }
  [[nodiscard]] Bounds bounds() const { return {position + extent.lower, position + extent.upper}; }
  [[nodiscard]] Hull at(Vec2 place) const {
    Hull moved = *this;
    moved.position = place;
    return moved;
  }

  Vec2 position{};
  Bounds extent{};
  Vec2 centre{};
  /// The distance from the centre to the nearest face. A shorter step cannot tunnel, so it needs no sweep.
  double inner_radius = 0;
  double radius = 0;
  std::size_t count = 0;
  std::array<Vec2, Polygon::max_corners> points{};
  std::array<Vec2, Polygon::max_corners> normals{};
};

}  // namespace mayfly::detail
