#include "mayfly/gameplay/figure.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "hull.h"

namespace mayfly {
namespace {

/// Tests every corner against every edge. Testing only the turn at each corner would accept a star.
bool is_convex_and_clockwise(std::span<const Vec2> corners) {
  const std::size_t count = corners.size();
  for (std::size_t edge = 0; edge < count; ++edge) {
    const Vec2 along = corners[(edge + 1) % count] - corners[edge];
    for (std::size_t ahead = 2; ahead < count; ++ahead) {
      const double side = detail::cross(along, corners[(edge + ahead) % count] - corners[edge]);
      if (!std::isfinite(side) || side <= 0) return false;
    }
  }
  return true;
}

}  // namespace

Vec2 rotated(Vec2 vector, double radians) {
  if (radians == 0) return vector;
  const double cosine = std::cos(radians);
  const double sine = std::sin(radians);
  return {vector.x * cosine - vector.y * sine, vector.x * sine + vector.y * cosine};
}

Result<Polygon> Polygon::make(std::span<const Vec2> corners) {
  if (corners.size() < 3 || corners.size() > max_corners) {
    return Error{ErrorCode::InvalidArgument,
                 "a polygon has 3 to 8 corners, and this one " + std::to_string(corners.size())};
  }
  Polygon polygon;
  polygon.count_ = corners.size();
  std::ranges::copy(corners, polygon.corners_.begin());
  if (is_convex_and_clockwise(polygon.corners())) return polygon;
  std::ranges::reverse_copy(corners, polygon.corners_.begin());
  if (is_convex_and_clockwise(polygon.corners())) return polygon;
  return Error{ErrorCode::InvalidArgument,
               "a polygon's corners must be finite and go round a convex outline, with no three in a line"};
}

}  // namespace mayfly
