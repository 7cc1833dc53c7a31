#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "mayfly/parents.h"

// 3D shapes, and tests on one shape at a time. <mayfly/rewind.h> runs them over a server's entities.
namespace mayfly {

struct HitSphere {
  double radius{};
};

/// It stands along the entity's y axis.
struct HitCapsule {
  double radius{};
  /// From end to end, including the caps.
  double height{};
};

struct HitCuboid {
  /// From face to face.
  Vec3 size{};
};

/// A local component: an entity's shape, which moves and turns with it.
struct Hitbox {
  std::variant<HitSphere, HitCapsule, HitCuboid> shape{};
  /// In the entity's axes.
  Vec3 center{};
  /// Bits that a query's mask selects.
  std::uint32_t category{1};

  /// The distance from the entity to the furthest point of the shape, at most.
  [[nodiscard]] double reach() const;
};

struct Hit {
  /// Null unless a query over entities found the hit.
  Entity entity{};
  Position point{};
  /// Out of the surface. It is zero for a ray that starts inside.
  Vec3 normal{};
  /// From the start of the ray.
  double distance{};
};

// A shape includes its surface. Anything that is not finite hits nothing.

/// The first point of the shape on the way from `from` to `to`.
std::optional<Hit> cast_ray(const Position& from, const Position& to, const Hitbox& hitbox, const WorldPose& pose);
bool overlaps_sphere(const Position& center, double radius, const Hitbox& hitbox, const WorldPose& pose);
/// `size` is from face to face.
bool overlaps_box(const WorldPose& box, const Vec3& size, const Hitbox& hitbox, const WorldPose& pose);

}  // namespace mayfly
