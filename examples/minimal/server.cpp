#include <mayfly/hosting.h>

#include <algorithm>

#include "game.mayfly.h"

struct Monsters : mayfly::System {
  void update(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
    if (world.query<game::Health>().empty()) world.spawn(game::Health{.current = 100});

    for (auto [monster, attacks, health] :
         world.query<mayfly::CommandRequests<game::Attack>, mayfly::Write<game::Health>>()) {
      for (const auto& attack : attacks) {
        health.current -= std::clamp(attack.payload.damage, 0, health.current);
        attack.respond({});
      }
      if (health.current > 0) continue;
      world.emit(monster, game::Died{});
      world.destroy(monster);
    }
  }
};

int main(int argc, char** argv) {
  return mayfly::host(argc, argv, game::schema(),
                      [](mayfly::Server& server) { server.scene().add_system<Monsters>(); });
}
