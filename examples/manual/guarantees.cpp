#include <mayfly/common.h>

#include "game.mayfly.h"

namespace game::guarantees_page {

void create_health_bar(mayfly::Entity entity, int health);
void destroy_health_bar(mayfly::Entity entity);

void keep_health_bars(mayfly::World& world) {
  // Removals first: a component that was replaced shows as removed and as added in one frame.
  for (auto [entity, removed] : world.query<mayfly::ComponentRemoved<Health>>()) destroy_health_bar(entity);
  for (auto [entity, added, health] : world.query<mayfly::ComponentAdded<Health>, Health>())
    create_health_bar(entity, health.current);
}

}  // namespace game::guarantees_page
