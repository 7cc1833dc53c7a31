#include "movement.h"

namespace arena {

using mayfly::Position;
using mayfly::Vec2;

namespace {

class WallColliders final : public mayfly::System {
  void preupdate(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
    for (auto [entity, wall, position] : world.query<Wall, Position, mayfly::Without<mayfly::Collider>>()) {
      world.add(entity, mayfly::Transform{on_ground(position)});
      world.add(entity, mayfly::Collider{.figure = mayfly::Rect{on_ground(wall.size)}, .group = {wall_category}});
    }
  }
};

/// Clamps the length to 1. Client input is untrusted, and may be huge or not finite.
Vec2 at_most_one(Vec2 vector) {
  const double length = glm::length(vector);
  return std::isfinite(length) ? vector / std::max(length, 1.0) : Vec2{};
}

}  // namespace

const mayfly::CollisionSystem& add_walls(mayfly::Scene& scene) {
  scene.add_system<WallColliders>();
  return scene.add_system<mayfly::CollisionSystem>();
}

void Movement::operator()(const mayfly::InputStep& step, const Input& input, Position& position, Weapon& weapon) const {
  if (phase_of(step.world()) != Match::Phase::PLAYING || !step.world().has<Health>(step.entity())) return;
  const Vec2 stride = at_most_one(on_ground(input.run)) * run_speed * step.dt().count();
  const Vec2 here = walls.slide(player_collider, {on_ground(position)}, stride).position;
  position = position_at(here);

  if (weapon.reload_ticks != 0) --weapon.reload_ticks;
  const Vec2 aim = input.target ? at_most_one(on_ground(*input.target) - here) : Vec2{};
  if (aim == Vec2{}) return;
  weapon.aim.radians = static_cast<float>(std::atan2(aim.y, aim.x));
  if (!input.fire || weapon.reload_ticks != 0) return;
  weapon.reload_ticks = static_cast<std::uint32_t>(std::lround(reload_time / step.dt()));
  const mayfly::Ray shot{here, here + glm::normalize(aim) * weapon_range, wall_category, step.entity()};
  if (fire) step.once([&](mayfly::World& world) { fire(world, shot, input.stamp.view_tick); });
}

mayfly::RayHit follow_shot(const mayfly::World& world, const mayfly::CollisionSystem& walls, const mayfly::Ray& shot,
                           const std::function<std::optional<Position>(mayfly::Entity)>& seen_at) {
  const std::optional<mayfly::RayHit> wall = walls.cast_ray(shot);
  mayfly::RayHit end{.point = wall ? wall->point : shot.to};
  for (auto [player] : world.query<mayfly::With<Health>>()) {
    const std::optional<Position> there = player != shot.ignore ? seen_at(player) : std::nullopt;
    if (!there) continue;
    if (const auto hit = mayfly::cast_ray({shot.from, end.point}, player_collider, {on_ground(*there)})) {
      end = {.entity = player, .point = hit->point};
    }
  }
  return end;
}

}  // namespace arena
