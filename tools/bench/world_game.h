#pragma once

#include <bench.mayfly.h>
#include <mayfly/players.h>
#include <mayfly/server.h>

#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include "runs.h"

namespace bench {

/// The `interest` workload for servers that share a world. An entity's velocity is its Spot, so that it crosses with
/// it.
class WorldGame final : public mayfly::System {
 public:
  static constexpr double view_radius = 100;

  WorldGame(const SharedWorld& workload, mayfly::Server& server, std::uint64_t seed)
      : workload_(workload), side_(10 * std::sqrt(workload.servers * workload.entities)), random_(seed) {
    for (int index = 0; server.starts_world() && index < workload.servers * workload.entities; ++index)
      spawn(server.world(), anywhere(), "e" + std::to_string(index));
    server.scene().add_system<mayfly::PlayerSystem>(
        [this](mayfly::World& world, mayfly::Entity /*connection*/, const mayfly::Identity& identity) {
          return spawn_player(world, identity.name);
        });
  }

  void update(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
    constexpr double step = std::chrono::duration<double>(tick_period).count();
    if (!is_moving) return;
    for (auto [entity, position, velocity] : world.query<mayfly::Write<mayfly::Position>, Spot>()) {
      position.x += velocity.x * step;
      position.z += velocity.z * step;
      if (leaves(position.x, velocity.x)) world.write<Spot>(entity).x *= -1;
      if (leaves(position.z, velocity.z)) world.write<Spot>(entity).z *= -1;
    }
  }

  bool is_moving = true;

 private:
  [[nodiscard]] bool leaves(double coordinate, double speed) const {
    return speed < 0 ? coordinate < 0 : coordinate > side_;
  }
  double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  mayfly::Position anywhere() { return {.x = between(0, side_), .z = between(0, side_)}; }

  mayfly::Entity spawn(mayfly::World& world, mayfly::Position position, const std::string& name) {
    const double heading = between(0, 2 * std::numbers::pi);
    const double speed = between(2, 8);
    return world.spawn(
        position, Unit{.health = full_health, .name = name},
        Spot{.x = static_cast<float>(speed * std::cos(heading)), .z = static_cast<float>(speed * std::sin(heading))});
  }

  mayfly::Position in_own_cells(mayfly::World& world) {
    if (own_places_.empty()) {
      for (auto [entity, position] : world.query<mayfly::Position, mayfly::Without<mayfly::ReadOnlyCopy>>())
        own_places_.push_back(position);
    }
    return own_places_.at(random_() % own_places_.size());
  }

  mayfly::Entity spawn_player(mayfly::World& world, const std::string& name) {
    const mayfly::Entity player = spawn(world, workload_.scattered ? anywhere() : in_own_cells(world), name);
    const mayfly::Sphere near{.radius = view_radius, .relative = true};
    world.add(player, mayfly::Interest{{{.constraint = {.sphere = near}}}});
    world.add(player, mayfly::Persistent{name});
    return player;
  }

  SharedWorld workload_;
  /// Each entity has 100 square metres.
  double side_;
  std::mt19937_64 random_;
  std::vector<mayfly::Position> own_places_;
};

}  // namespace bench
