#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "edge_scan.h"
#include "mayfly/standard.mayfly.h"

namespace mayfly::detail {

/// The position of an entity that has none. No shape contains it, and a shape centred on it contains nothing.
inline constexpr Point nowhere{std::numeric_limits<double>::quiet_NaN(), 0, 0};

/// Maps a point with any NaN to `nowhere`. Otherwise a cylinder, which ignores y, could disagree with the spatial
/// index.
inline Point or_nowhere(const Point& point) { return std::isnan(point.y) || std::isnan(point.z) ? nowhere : point; }

inline bool is_somewhere(const Point& point) { return !std::isnan(point.x); }

inline std::array<float, 3> to_floats(const Point& point) {
  return {static_cast<float>(point.x), static_cast<float>(point.y), static_cast<float>(point.z)};
}

/// A sphere, cylinder or box from a constraint, grown or shrunk by a margin.
class Region {
 public:
  Region(const Sphere& sphere, double margin)
      : Region(Kind::Sphere, sphere.center, sphere.relative, {sphere.radius, sphere.radius, sphere.radius}, margin) {}
  Region(const Cylinder& cylinder, double margin)
      : Region(Kind::Cylinder, cylinder.center, cylinder.relative,
               {cylinder.radius, std::numeric_limits<double>::infinity(), cylinder.radius}, margin) {}
  Region(const Cuboid& box, double margin)
      : Region(Kind::Box, box.center, box.relative, {box.size.x / 2, box.size.y / 2, box.size.z / 2}, margin) {}

  /// The half-extents of the bounding box.
  [[nodiscard]] const Point& reach() const { return reach_; }
  [[nodiscard]] bool is_relative() const { return relative_; }

  [[nodiscard]] Point center(const Point& anchor) const {
    const bool has_size = reach_.x >= 0 && reach_.y >= 0 && reach_.z >= 0;
    if (!has_size) return nowhere;
    return or_nowhere(relative_ ? Point{anchor.x + offset_.x, anchor.y + offset_.y, anchor.z + offset_.z} : offset_);
  }

  [[nodiscard]] ShapeEdge::Kind kind() const { return kind_; }

  [[nodiscard]] bool contains(const Point& center, const Point& point) const {
    const Point offset{point.x - center.x, point.y - center.y, point.z - center.z};
    if (kind_ == Kind::Box) {
      return std::abs(offset.x) <= reach_.x && std::abs(offset.y) <= reach_.y && std::abs(offset.z) <= reach_.z;
    }
    const double across = offset.x * offset.x + offset.z * offset.z;
    return (kind_ == Kind::Cylinder ? across : across + offset.y * offset.y) <= reach_.x * reach_.x;
  }

 private:
  using Kind = ShapeEdge::Kind;

  Region(Kind kind, const Point& offset, bool relative, const Point& reach, double margin)
      : kind_(kind),
        relative_(relative),
        offset_(offset),
        reach_{reach.x + margin, reach.y + margin, reach.z + margin} {}

  Kind kind_;
  bool relative_;
  Point offset_;
  Point reach_;
};

}  // namespace mayfly::detail
