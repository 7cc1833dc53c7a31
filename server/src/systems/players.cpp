#include "mayfly/players.h"

namespace mayfly {

void PlayerSystem::update(World& world, const Frame& /*frame*/) {
  for (const auto& [connection, details] : world.query<Connection, Without<Avatar>>()) {
    // Marked first, so that a spawn which throws is not tried again in every frame.
    Avatar& avatar = world.add<Avatar>(connection);
    if (details.identity.has(worker_attribute)) continue;
    avatar.player = spawn_(world, connection, details.identity);
    if (avatar.player) world.tie(avatar.player, connection);
  }
}

}  // namespace mayfly
