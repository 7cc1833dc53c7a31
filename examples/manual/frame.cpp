#include <mayfly/client.h>

#include "game.mayfly.h"

namespace game::frame_page {

using mayfly::Position;

void move_model(mayfly::Entity entity, const Position& position);

// Local components: plain structs that are never sent.
struct Speed {
  double per_second{};
};
struct Frozen {};

struct Walking : mayfly::System {
  void update(mayfly::World& world, const mayfly::Frame& frame) override {
    for (auto [entity, position, speed] : world.query<mayfly::Write<Position>, Speed, mayfly::Without<Frozen>>())
      position.x += speed.per_second * frame.dt.count();
  }
};

void add_systems(mayfly::Scene& scene) { scene.add_system<Walking>(); }

struct Minimap : mayfly::System {
  Minimap() : System({.type = mayfly::SystemType::Draw, .priority = mayfly::priority::lower}) {}
};

void on_engine_frame(mayfly::Client& client) {
  client.begin_frame();  // Receives, and attaches the reactive components.
  for (auto [entity, updates, position] : client.world().query<mayfly::ReceivedUpdates<Position>, Position>())
    move_model(entity, position);
  client.end_frame();  // Sends, and removes the reactive components.
}

}  // namespace game::frame_page
