#include <mayfly/rewind.h>

#include <numbers>

#include "game.mayfly.h"

namespace game::space_page {

using mayfly::Entity;
using mayfly::Position;
using mayfly::Vec3;

Position ahead_and_left(const Position& position, const mayfly::Rotation& rotation) {
  const mayfly::Quat left = mayfly::rotation_about({.y = 1}, std::numbers::pi / 4);
  return position + rotation.value * left * Vec3{.x = 10};
}

const mayfly::RewindSystem& add_rewind(mayfly::Server& server) {
  return server.scene().add_system<mayfly::RewindSystem>(server);
}

void add_hitboxes(mayfly::World& world, Entity player) {
  world.add(player, mayfly::Hitbox{.shape = mayfly::HitCapsule{.radius = 0.4, .height = 1.5}, .center = {.y = 0.75F}});
  world.spawn(mayfly::Parent{.entity = world.id_of(player), .offset = {.y = 1.65F}},
              mayfly::Hitbox{.shape = mayfly::HitSphere{.radius = 0.15}});
}

// Call this inside the step's once().
Entity find_victim(const mayfly::RewindSystem& rewind, Entity shooter, const Input& shot, Position eye, Vec3 aim) {
  const mayfly::Rewind seen = rewind.at(shot.stamp.view_tick);
  const auto hit = seen.cast_ray(eye, eye + normalized(aim) * 100, {.ignore = shooter});
  return hit ? hit->entity : Entity{};
}

}  // namespace game::space_page
