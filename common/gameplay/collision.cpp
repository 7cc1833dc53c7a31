#include "mayfly/gameplay/collision.h"

#include "solver.h"

namespace mayfly {
namespace {

using detail::ColliderState;
using detail::Hull;
using detail::Space;

bool is_in_range(const Ray& ray) {
  return detail::Bounds{ray.from, ray.from}.is_in_range() && detail::Bounds{ray.to, ray.to}.is_in_range();
}

std::optional<RayHit> cast_at(const Ray& ray, const Hull& hull, CollisionGroup group) {
  const Vec2 way = ray.to - ray.from;
  const auto impact = (group.category & ray.mask) != 0 ? detail::sweep(ray.from, way, hull) : std::nullopt;
  if (!impact) return std::nullopt;
  return RayHit{{}, ray.from + way * impact->fraction, -impact->normal, glm::length(way) * impact->fraction};
}

void write_back(World& world, ColliderState& occupant) {
  // A resting body sinks and is pushed back every frame. Ignore the rounding error, or it would drift or count as
  // moved.
  const Vec2 rest = occupant.transform.position;
  const bool is_at_rest =
      glm::distance(occupant.hull.position, rest) <= 1e-10 * occupant.hull.inner_radius + 1e-15 * glm::length(rest);
  occupant.has_changed = occupant.has_changed || !is_at_rest;
  if (occupant.type == BodyType::Active) {
    if (!occupant.has_changed) occupant.hull.position = rest;
    world.write<Transform>(occupant.entity).position = occupant.hull.position;
    if (world.has<Motion>(occupant.entity)) world.write<Motion>(occupant.entity).velocity = occupant.velocity;
  }
  occupant.transform = world.get<Transform>(occupant.entity);
}

}  // namespace

std::optional<RayHit> cast_ray(const Ray& ray, const Collider& collider, const Transform& transform) {
  const std::optional<Hull> hull = Hull::of(collider.figure, collider.offset, transform);
  return hull && is_in_range(ray) ? cast_at(ray, *hull, collider.group) : std::nullopt;
}

struct CollisionSystem::Parts {
  Space space;
  detail::ContactTracker tracker;
  detail::Solver solver{space, tracker};
};

CollisionSystem::CollisionSystem(CollisionOptions options)
    : System({.priority = options.priority}), parts_(std::make_unique<Parts>()) {}

CollisionSystem::~CollisionSystem() = default;

std::optional<RayHit> CollisionSystem::cast_ray(const Ray& ray) const {
  if (!is_in_range(ray)) return std::nullopt;
  std::optional<RayHit> nearest;
  const double length = glm::distance(ray.from, ray.to);
  const auto test = [&](const ColliderState& occupant) {
    std::optional<RayHit> hit =
        occupant.entity != ray.ignore ? cast_at(ray, occupant.hull, occupant.collider.group) : std::nullopt;
    if (hit && (!nearest || hit->distance < nearest->distance)) {
      hit->entity = occupant.entity;
      nearest = hit;
    }
    return nearest && length > 0 ? nearest->distance / length : 1.0;
  };
  parts_->space.each_along(ray, test);
  return nearest;
}

Slide CollisionSystem::slide(const Collider& collider, const Transform& from, Vec2 step) const {
  std::optional<Hull> hull = Hull::of(collider.figure, collider.offset, from);
  if (!is_in_range({from.position, from.position + step})) return {from.position};
  if (!hull) return {from.position + step};
  detail::Slider slider(parts_->space);
  Slide slide;
  for (const auto& [wall, overlap] : slider.slide(nullptr, *hull, collider.group, step)) {
    slide.contacts.push_back(detail::make_contact(wall->entity, overlap));
  }
  slide.position = hull->position;
  return slide;
}

void CollisionSystem::update(World& world, const Frame& /*frame*/) {
  parts_->space.follow(world);
  parts_->solver.solve();
  for (ColliderState* occupant : parts_->space.occupants()) write_back(world, *occupant);
  parts_->tracker.publish(world, parts_->space);
}

}  // namespace mayfly
