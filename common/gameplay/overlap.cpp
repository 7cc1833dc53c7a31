#include "overlap.h"

#include <box2d/b2_circle_shape.h>
#include <box2d/b2_collision.h>
#include <box2d/b2_polygon_shape.h>

#include <algorithm>
#include <limits>

namespace mayfly::detail {
namespace {

/// Box2D uses floats, with tolerances meant for metres. So each pair is moved to the origin and scaled up.
class PairFrame {
 public:
  PairFrame(const Hull& first, const Hull& second) {
    const Hull& smaller = first.inner_radius < second.inner_radius ? first : second;
    origin_ = smaller.position + smaller.centre;
    zoom_ = 4096 / smaller.inner_radius;
  }

  [[nodiscard]] b2CircleShape circle(const Hull& hull) const {
    b2CircleShape shape;
    shape.m_p = place(hull, 0);
    shape.m_radius = static_cast<float>(hull.radius * zoom_);
    return shape;
  }

  [[nodiscard]] b2PolygonShape polygon(const Hull& hull) const {
    b2PolygonShape shape;
    shape.m_radius = 0;
    shape.m_count = static_cast<int32>(hull.count);
    for (std::size_t index = 0; index < hull.count; ++index) {
      shape.m_vertices[index] = place(hull, index);
      shape.m_normals[index] = narrow(hull.normals[index]);
    }
    return shape;
  }

 private:
  static b2Vec2 narrow(Vec2 vector) { return {static_cast<float>(vector.x), static_cast<float>(vector.y)}; }
  [[nodiscard]] b2Vec2 place(const Hull& hull, std::size_t corner) const {
    return narrow((hull.position - origin_ + hull.points[corner]) * zoom_);
  }

  Vec2 origin_{};
  double zoom_;
};

/// If only one hull is a polygon, it must be `first`.
std::optional<Vec2> manifold_normal(const Hull& first, const Hull& second) {
  const PairFrame close_up(first, second);
  const b2Transform identity({0, 0}, b2Rot(0));
  b2Manifold manifold{};
  if (second.count > 1) {
    const b2PolygonShape one = close_up.polygon(first);
    const b2PolygonShape other = close_up.polygon(second);
    b2CollidePolygons(&manifold, &one, identity, &other, identity);
  } else if (const b2CircleShape other = close_up.circle(second); first.count > 1) {
    const b2PolygonShape one = close_up.polygon(first);
    b2CollidePolygonAndCircle(&manifold, &one, identity, &other, identity);
  } else {
    const b2CircleShape one = close_up.circle(first);
    b2CollideCircles(&manifold, &one, identity, &other, identity);
  }
  if (manifold.pointCount == 0) return std::nullopt;
  b2WorldManifold placed{};
  placed.Initialize(&manifold, identity, 0, identity, 0);
  const Vec2 normal{placed.normal.x, placed.normal.y};
  return normal == Vec2{} ? Vec2{1, 0} : glm::normalize(normal);
}

/// Snaps Box2D's normal to the matching face normal, since float error would show as jitter on a long slope.
Vec2 sharpened(Vec2 normal, const Hull& first, const Hull& second) {
  constexpr double parallel = 1 - 1e-12;
  for (const Vec2 face : first.faces()) {
    if (glm::dot(face, normal) > parallel) return face;
  }
  for (const Vec2 face : second.faces()) {
    if (glm::dot(face, normal) < -parallel) return -face;
  }
  return normal;
}

double reach(const Hull& hull, Vec2 direction) {
  double farthest = -std::numeric_limits<double>::infinity();
  for (const Vec2 corner : hull.corners()) farthest = std::max(farthest, glm::dot(corner, direction));
  return farthest + hull.radius;
}

bool are_apart(const Bounds& first, const Bounds& second) {
  return first.upper.x <= second.lower.x || second.upper.x <= first.lower.x || first.upper.y <= second.lower.y ||
         second.upper.y <= first.lower.y;
}

}  // namespace

std::optional<Overlap> find_overlap(const Hull& first, const Hull& second) {
  if (are_apart(first.bounds(), second.bounds())) return std::nullopt;
  const bool is_swapped = first.count == 1 && second.count > 1;
  // NOLINTNEXTLINE(readability-suspicious-call-argument)
  const std::optional<Vec2> found = is_swapped ? manifold_normal(second, first) : manifold_normal(first, second);
  if (!found) return std::nullopt;
  const Vec2 normal = sharpened(is_swapped ? -*found : *found, first, second);
  const double depth =
      reach(first, normal) + reach(second, -normal) - glm::dot(second.position - first.position, normal);
  // The depth that rounding error can leave after a push.
  const double touching = 1e-9 * std::min(first.inner_radius, second.inner_radius) +
                          1e-14 * (glm::length(first.position) + glm::length(second.position));
  return depth > touching ? std::optional(Overlap{normal, depth}) : std::nullopt;
}

}  // namespace mayfly::detail
