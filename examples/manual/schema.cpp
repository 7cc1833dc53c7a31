#include <mayfly/common.h>

#include <cstdint>

#include "game.mayfly.h"

namespace game::schema_page {

void log_health(mayfly::Entity entity, std::uint64_t tick, int health);

void log_changes(mayfly::World& world) {
  for (auto [entity, updates] : world.query<mayfly::ReceivedUpdates<Health>>()) {
    for (const mayfly::Update<Health>& update : updates)
      if (update.current.has_value()) log_health(entity, update.server_tick, *update.current);
  }
}

}  // namespace game::schema_page
