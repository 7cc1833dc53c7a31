#include "hull.h"

#include <algorithm>
#include <cmath>

namespace mayfly::detail {
namespace {

void set_corners(Hull& hull, std::span<const Vec2> corners, Vec2 offset, const Transform& transform) {
  const Vec2 right = rotated({1, 0}, transform.rotation);
  const Vec2 down{-right.y, right.x};
  hull.count = corners.size();
  const bool is_mirrored = (transform.scale.x < 0) != (transform.scale.y < 0);
  for (std::size_t index = 0; index < hull.count; ++index) {
    const Vec2 local = (corners[is_mirrored ? hull.count - 1 - index : index] + offset) * transform.scale;
    hull.points[index] = right * local.x + down * local.y;
    hull.centre += hull.points[index] / static_cast<double>(hull.count);
  }
}

void set_faces(Hull& hull) {
  for (std::size_t index = 0; index < hull.count; ++index) {
    const Vec2 along = hull.points[(index + 1) % hull.count] - hull.points[index];
    hull.normals[index] = Vec2{along.y, -along.x} / glm::length(along);
    const double reach = glm::dot(hull.points[index] - hull.centre, hull.normals[index]);
    // Propagates NaN, so that Hull::of() rejects the hull.
    if (index == 0 || std::isnan(reach) || reach < hull.inner_radius) hull.inner_radius = reach;
  }
}

}  // namespace

std::optional<Hull> Hull::of(const Figure& figure, Vec2 offset, const Transform& transform) {
  Hull hull{.position = transform.position};
  if (const auto* circle = std::get_if<Circle>(&figure)) {
    set_corners(hull, std::array{Vec2{}}, offset, transform);
    hull.inner_radius = hull.radius = circle->radius * transform.least_scale();
  } else {
    if (const auto* rect = std::get_if<Rect>(&figure)) {
      set_corners(hull, Rect{glm::abs(rect->size)}.corners(), offset, transform);
    } else {
      set_corners(hull, std::get<Polygon>(figure).corners(), offset, transform);
    }
    set_faces(hull);
  }
  hull.extent = {hull.centre, hull.centre};
  for (const Vec2 corner : hull.corners()) {
    hull.extent = {glm::min(hull.extent.lower, corner - hull.radius),
                   glm::max(hull.extent.upper, corner + hull.radius)};
  }
  constexpr double thinnest = 1e-9;
  if (hull.inner_radius >= thinnest && hull.bounds().is_in_range()) return hull;
  return std::nullopt;
}

}  // namespace mayfly::detail
