#include "mayfly/hitbox.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace mayfly {
namespace {

constexpr std::array<Vec3, 3> unit_axes{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};

/// Each shape is the points within `radius` of a box: a point for a sphere, and a segment for a capsule.
struct RoundedBox {
  Vec3 half_size;
  double radius;
};

RoundedBox rounded_box_of(const Hitbox& hitbox) {
  if (const auto* sphere = std::get_if<HitSphere>(&hitbox.shape)) return {{}, sphere->radius};
  if (const auto* capsule = std::get_if<HitCapsule>(&hitbox.shape))
    return {make_vec3(0, std::max(capsule->height / 2 - capsule->radius, 0.0), 0), capsule->radius};
  return {std::get<HitCuboid>(hitbox.shape).size / 2, 0};
}

WorldPose center_of(const Hitbox& hitbox, const WorldPose& pose) { return pose.place({.offset = hitbox.center}); }
Vec3 in_axes_of(const WorldPose& pose, const Position& point) {
  return inverse(pose.rotation) * (point - pose.position);
}

/// From the nearest point of a box at the origin.
Vec3 offset_from_box(const Vec3& half_size, const Vec3& point) {
  const auto beyond = [](float value, float half) { return value - std::min(std::max(value, -half), half); };
  return {beyond(point.x, half_size.x), beyond(point.y, half_size.y), beyond(point.z, half_size.z)};
}

/// A ray in a shape's axes. Its direction has length 1.
struct LocalRay {
  Vec3 start;
  Vec3 direction;
};

/// The distance at which the ray comes within `radius` of the origin; infinite if it never does. The direction may be
/// shorter than 1, for a ray that has been projected onto a plane.
double enter_ball(const Vec3& start, const Vec3& direction, double radius) {
  const double speed_squared = dot(direction, direction);
  const double nearest = -dot(start, direction) / speed_squared;
  // This form stays accurate for a small shape that is far away.
  const Vec3 miss = start + direction * nearest;
  const double distance = nearest - std::sqrt((radius * radius - dot(miss, miss)) / speed_squared);
  return distance >= 0 ? distance : INFINITY;
}

double enter_capsule(const LocalRay& ray, const RoundedBox& shape) {
  const double side = enter_ball({ray.start.x, 0, ray.start.z}, {ray.direction.x, 0, ray.direction.z}, shape.radius);
  if (std::abs(ray.start.y + ray.direction.y * side) <= shape.half_size.y) return side;
  return std::min(enter_ball(ray.start - shape.half_size, ray.direction, shape.radius),
                  enter_ball(ray.start + shape.half_size, ray.direction, shape.radius));
}

/// Also sets the normal.
double enter_box(const LocalRay& ray, const Vec3& half_size, Vec3& normal) {
  double entry = 0;
  double exit = INFINITY;
  for (const Vec3& axis : unit_axes) {
    const double start = dot(ray.start, axis);
    const double speed = dot(ray.direction, axis);
    const double face = std::copysign(dot(half_size, axis), speed);
    if (speed == 0 && std::abs(start) > std::abs(face)) return INFINITY;
    if (speed == 0) continue;
    if (const double near = (-face - start) / speed; near > entry) {
      entry = near;
      normal = speed > 0 ? -axis : axis;
    }
    exit = std::min(exit, (face - start) / speed);
  }
  return entry <= exit ? entry : INFINITY;
}

double segment_to_box(const Vec3& from, const Vec3& to, const Vec3& half_size) {
  const auto distance_at = [&](double part) { return length(offset_from_box(half_size, from + (to - from) * part)); };
  // The distance is convex along the segment.
  double low = 0;
  double high = 1;
  for (int round = 0; round < 40; ++round) {
    const double third = (high - low) / 3;
    distance_at(low + third) < distance_at(high - third) ? high -= third : low += third;
  }
  return distance_at(low);
}

/// The second box is at `center`, turned by `turn`, in the axes of the first. They overlap unless an axis separates
/// them.
bool boxes_overlap(const Vec3& first_half, const Vec3& center, const Quat& turn, const Vec3& second_half) {
  const auto overlap_along = [&](const Vec3& axis) {
    double reach = 0;
    for (const Vec3& unit : unit_axes)
      reach +=
          std::abs(dot(unit, axis)) * dot(first_half, unit) + std::abs(dot(turn * unit, axis)) * dot(second_half, unit);
    // The product of two parallel edges is only rounding error.
    return dot(axis, axis) < 1e-10 || std::abs(dot(center, axis)) <= reach;
  };
  return std::ranges::all_of(unit_axes, [&](const Vec3& unit) {
    return overlap_along(unit) && overlap_along(turn * unit) &&
           std::ranges::all_of(unit_axes, [&](const Vec3& other) { return overlap_along(cross(unit, turn * other)); });
  });
}

}  // namespace

double Hitbox::reach() const {
  const RoundedBox box = rounded_box_of(*this);
  return length(center) + length(box.half_size) + box.radius;
}

std::optional<Hit> cast_ray(const Position& from, const Position& to, const Hitbox& hitbox, const WorldPose& pose) {
  const WorldPose center = center_of(hitbox, pose);
  const RoundedBox shape = rounded_box_of(hitbox);
  const Vec3 way = to - from;
  const LocalRay ray{in_axes_of(center, from), inverse(center.rotation) * normalized(way)};
  if (!std::isfinite(length(way) + length(ray.start) + hitbox.reach())) return std::nullopt;
  if (length(offset_from_box(shape.half_size, ray.start)) <= shape.radius) return Hit{.point = from};

  Vec3 normal;
  const bool is_box = std::holds_alternative<HitCuboid>(hitbox.shape);
  const double distance = is_box ? enter_box(ray, shape.half_size, normal) : enter_capsule(ray, shape);
  if (distance > length(way)) return std::nullopt;
  if (!is_box) normal = normalized(offset_from_box(shape.half_size, ray.start + ray.direction * distance));
  return Hit{{}, from + normalized(way) * distance, center.rotation * normal, distance};
}

bool overlaps_sphere(const Position& center, double radius, const Hitbox& hitbox, const WorldPose& pose) {
  const RoundedBox shape = rounded_box_of(hitbox);
  const double distance = length(offset_from_box(shape.half_size, in_axes_of(center_of(hitbox, pose), center)));
  return radius >= 0 && std::isfinite(radius) && distance <= radius + shape.radius;
}

bool overlaps_box(const WorldPose& box, const Vec3& size, const Hitbox& hitbox, const WorldPose& pose) {
  if (!std::isfinite(length(size)) || size.x < 0 || size.y < 0 || size.z < 0) return false;
  const WorldPose center = center_of(hitbox, pose);
  const RoundedBox shape = rounded_box_of(hitbox);
  const Vec3 middle = in_axes_of(box, center.position);
  const Quat turn = inverse(box.rotation) * center.rotation;
  if (std::holds_alternative<HitCuboid>(hitbox.shape)) return boxes_overlap(size / 2, middle, turn, shape.half_size);
  return segment_to_box(middle - turn * shape.half_size, middle + turn * shape.half_size, size / 2) <= shape.radius;
}

}  // namespace mayfly
