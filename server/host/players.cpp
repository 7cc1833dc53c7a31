#include "mayfly/players.h"

#include "world/replicator.h"

namespace mayfly {

void PlayerSystem::update(World& world, const Frame& /*frame*/) {
  for (const auto& [connection, details] : world.query<Connection, Without<Avatar>>()) {
    // Add Avatar first, so that a spawn which throws is not retried in every frame.
    Avatar& avatar = world.add<Avatar>(connection);
    if (details.identity.has(worker_attribute)) continue;
    detail::Host* host = detail::WorldAccess::replicator(world).host();

    const std::optional<Entity> player = host->spawn_or_restore(connection, [&] {
      const Entity spawned = spawn_(world, connection, details.identity);
      if (spawned) world.tie(spawned, connection);
      return spawned;
    });
    player ? void(avatar.player = *player) : world.remove<Avatar>(connection);
  }
}

}  // namespace mayfly
