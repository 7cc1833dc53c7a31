#include <mayfly/common.h>

#include "game.mayfly.h"

namespace game::concepts_page {

void set_health_bar(mayfly::Entity entity, int health);

// On the server: change a component.
struct Regeneration : mayfly::System {
  void update(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
    for (auto [entity, health] : world.query<mayfly::Write<Health>>())
      if (health.current < 100) ++health.current;
  }
};

// On a client: visit only the entities whose Health has changed since the last frame.
struct HealthBars : mayfly::System {
  void update(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
    for (auto [entity, updates, health] : world.query<mayfly::ReceivedUpdates<Health>, Health>())
      set_health_bar(entity, health.current);
  }
};

}  // namespace game::concepts_page
