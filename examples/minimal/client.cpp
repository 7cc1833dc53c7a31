#include <mayfly/client.h>

#include <iostream>

#include "game.mayfly.h"

// Prints:
//   a monster appears with 100 health
//   it has 60 left
//   it has 20 left
//   it dies
int main(int argc, char** argv) {
  mayfly::Client client{game::schema(), {.url = argc > 1 ? argv[1] : "tcp://127.0.0.1:7777"}};
  mayfly::World& world = client.world();

  const auto fight = client.scene().on<mayfly::UpdateFrame>([&](const mayfly::Frame& /*frame*/) {
    if (!world.query<mayfly::ReceivedEvents<game::Died>>().empty()) {
      std::cout << "it dies\n";
      return client.disconnect();
    }
    for (auto [monster, added, health] : world.query<mayfly::ComponentAdded<game::Health>, game::Health>()) {
      std::cout << "a monster appears with " << health.current << " health\n";
      world.request<game::Attack>(monster, {.damage = 40});
    }
    for (auto [monster, updates] : world.query<mayfly::ReceivedUpdates<game::Health>>()) {
      std::cout << "it has " << *updates.back().current << " left\n";
      world.request<game::Attack>(monster, {.damage = 40});
    }
  });

  const mayfly::Result<> outcome = client.run();
  if (!outcome) std::cerr << outcome.error().message << '\n';
  return outcome ? 0 : 1;
}
