#include "mayfly/players.h"

#include "mayfly/core/rooms.h"
#include "world/replicator.h"

namespace mayfly {

void PlayerSystem::initialize(World& world) { detail::WorldAccess::replicator(world).host()->count_player_systems(1); }

void PlayerSystem::teardown(World& world) { detail::WorldAccess::replicator(world).host()->count_player_systems(-1); }

void PlayerSystem::update(World& world, const Frame& /*frame*/) {
  for (const Entity connection : std::exchange(unfinished_, {})) {
    if (world.alive(connection)) world.remove<Avatar>(connection);
  }
  for (const auto& [connection, details] : world.query<Connection, Without<Avatar>>()) {
    // Add Avatar first, so that a spawn which throws is not retried in every frame.
    Avatar& avatar = world.add<Avatar>(connection);
    if (details.is_remote || details.identity.has(worker_attribute) || details.identity.has(spectator_attribute))
      continue;
    detail::Host* host = detail::WorldAccess::replicator(world).host();

    const std::optional<Entity> player = host->spawn_or_restore(connection, [&] {
      const Entity spawned = spawn_(world, connection, details.identity);
      if (spawned) world.tie(spawned, connection);
      return spawned;
    });
    player ? void(avatar.player = *player) : unfinished_.push_back(connection);
  }
}

}  // namespace mayfly
