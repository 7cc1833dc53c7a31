#include <mayfly/common.h>

#include "game.mayfly.h"

namespace game::coming_from_page {

void move_model(mayfly::Entity entity, const mayfly::Position& position);

struct MoveModels : mayfly::System {
  void update(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
    for (auto [entity, updates, position] : world.query<mayfly::ReceivedUpdates<mayfly::Position>, mayfly::Position>())
      move_model(entity, position);
  }
};

}  // namespace game::coming_from_page
