#include <mayfly/client.h>

#include "game.mayfly.h"

namespace game::readme_page {

void spawn_sparks(const mayfly::Position& position, int count);

struct HitSparks : mayfly::System {
  void update(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
    for (auto [entity, hits, position] : world.query<mayfly::ReceivedEvents<Damaged>, mayfly::Position>())
      for (const Damaged& hit : hits) spawn_sparks(position, hit.amount);
  }
};

mayfly::Result<> play() {
  mayfly::Client client{game::schema(), {.url = "tcp://127.0.0.1:7777"}};
  client.scene().add_system<HitSparks>();
  return client.run();
}

}  // namespace game::readme_page
