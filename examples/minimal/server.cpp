#include <mayfly/server.h>

#include <algorithm>
#include <iostream>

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
  mayfly::Server server{game::schema(), {.url = argc > 1 ? argv[1] : "tcp://127.0.0.1:7777"}};
  server.scene().add_system<Monsters>();
  const mayfly::Result<> outcome = server.run();
  if (!outcome) std::cerr << outcome.error().message << '\n';
  return outcome ? 0 : 1;
}
