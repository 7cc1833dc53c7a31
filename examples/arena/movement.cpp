#include "movement.h"

#include "car.h"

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

/// Counts a reload down, and starts the next if the player wants to shoot and can.
bool shoots(const mayfly::InputStep& step, bool wants_to, std::uint32_t& reload_ticks, mayfly::Seconds time) {
  if (reload_ticks != 0) --reload_ticks;
  if (!wants_to || reload_ticks != 0) return false;
  reload_ticks = static_cast<std::uint32_t>(std::lround(time / step.dt()));
  return true;
}

}  // namespace

Vec2 at_most_one(Vec2 vector) {
  const double length = glm::length(vector);
  return std::isfinite(length) ? vector / std::max(length, 1.0) : Vec2{};
}

const mayfly::CollisionSystem& add_walls(mayfly::Scene& scene) {
  scene.add_system<WallColliders>();
  return scene.add_system<mayfly::CollisionSystem>();
}

void Movement::operator()(const mayfly::InputStep& step, const Input& input, Position& position,
                          mayfly::Rotation& rotation, mayfly::Parent& seat, Weapon& weapon) const {
  if (phase_of(step.world()) != Match::Phase::PLAYING || !step.world().has<Health>(step.entity())) return;
  if (ride(step, input, walls, position, seat)) return;
  const Vec2 stride = at_most_one(on_ground(input.run)) * run_speed * step.dt().count();
  const Vec2 here = walls.slide(player_collider, {on_ground(position)}, stride).position;
  position = position_at(here);

  const Vec2 aim = input.target ? at_most_one(on_ground(*input.target) - here) : Vec2{};
  const bool has_aim = aim != Vec2{};
  if (has_aim) {
    weapon.aim.radians = static_cast<float>(std::atan2(aim.y, aim.x));
    rotation.value = facing(aim);
  }
  if (shoots(step, has_aim && input.launch, weapon.rocket_reload_ticks, rocket_reload_time))
    step.spawn(Rocket{step.world().id_of(step.entity()), to_vec3(glm::normalize(aim) * rocket_speed)}, position);
  if (!shoots(step, has_aim && input.fire, weapon.reload_ticks, reload_time) || !fire) return;
  const mayfly::Ray shot{here, here + glm::normalize(aim) * weapon_range, wall_category, step.entity()};
  step.once([&](mayfly::World& world) { fire(world, shot, input.stamp.view_tick); });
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
