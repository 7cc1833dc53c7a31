#include "shooting.h"

#include <mayfly/history.h>
#include <mayfly/inputs.h>

#include "rocket_system.h"

namespace arena {
namespace {

using mayfly::Entity;
using mayfly::Position;
using mayfly::World;
using mayfly::Write;

struct Fading {
  mayfly::Seconds left;
};

class Countdowns final : public mayfly::System {
  void update(World& world, const mayfly::Frame& frame) override {
    for (auto [tracer, fading] : world.query<Write<Fading>>()) {
      fading.left -= frame.dt;
      if (fading.left <= mayfly::Seconds{}) world.destroy(tracer);
    }
    for (auto [player, down] : world.query<Write<Down>>()) {
      down.left -= frame.dt;
      if (down.left <= mayfly::Seconds{}) world.remove<Down>(player);
    }
  }
};

void hurt(World& world, Entity shooter, Entity target, int damage, std::ostream& commentary) {
  world.emit(target, Damaged{.amount = damage, .by = world.id_of(shooter)});
  world.write<Health>(target).current -= damage;
  if (world.get<Health>(target).current > 0) return;
  world.remove<Health>(target);
  world.add(target, Down{respawn_time});
  world.write<mayfly::Parent>(target) = {};
  if (!shooter) return;
  world.write<Player>(shooter).takedowns += 1;
  const std::string& name = world.get<Player>(shooter).name;
  for (auto [entity, board] : world.query<Write<Leaderboard>>()) board.takedowns[name] += 1;
  commentary << name << " takes down " << world.get<Player>(target).name << '\n';
}

}  // namespace

void add_shooting(mayfly::Server& server, const mayfly::CollisionSystem& walls, int damage, std::ostream& commentary) {
  mayfly::Scene& scene = server.scene();
  const auto& history = scene.add_system<mayfly::HistorySystem<Position, mayfly::With<Player>>>(
      server, mayfly::HistoryOptions<Position>{.teleports = {teleport_distance}});

  const auto fire = [&, damage](World& world, const mayfly::Ray& shot, double view_tick) {
    const mayfly::RayHit end =
        follow_shot(world, walls, shot, [&](Entity player) { return history.at(player, view_tick); });
    world.spawn(Tracer{world.id_of(shot.ignore), {.x = end.point.x, .z = end.point.y}}, position_at(shot.from),
                Fading{tracer_time});
    if (end.entity) hurt(world, shot.ignore, end.entity, damage, commentary);
  };
  scene.add_system<mayfly::InputSystem<Input, Position, mayfly::Rotation, mayfly::Parent, Weapon>>(
      server, Movement{walls, fire});
  scene.add_system<RocketSystem>(walls, [&, damage](World& world, Entity rocket) {
    const Entity shooter = world.entity_with(world.get<Rocket>(rocket).shooter);
    for (auto [player, position] : world.query<Position, mayfly::With<Health>>()) {
      if (player != shooter && distance(position, world.get<Position>(rocket)) <= blast_radius)
        hurt(world, shooter, player, damage, commentary);
    }
    world.emit(rocket, Exploded{});
    world.destroy(rocket);
  });
  scene.add_system<Countdowns>();
}

}  // namespace arena
