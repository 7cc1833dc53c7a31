#include "mayfly/fog.h"

#include <algorithm>

#include "room/tick_processor.h"
#include "server_access.h"

namespace mayfly::detail {

std::shared_ptr<void> start_fog(Server& server, const System& system, SightTest can_see,
                                std::function<void(std::vector<Entity>&)> list_entities,
                                std::function<bool(Entity)> passes) {
  TickProcessor& processor = ServerAccess::processor(server);
  World& world = server.world();
  Registration test = processor.fog().add_test([&world, &system, can_see, passes](std::uint64_t id, Entity connection) {
    const Entity entity = world.entity_with({id});
    return system.enabled() && passes(entity) && !can_see(world, connection, entity);
  });
  return processor.before_sending([&processor, &world, &system, test = std::move(test), can_see = std::move(can_see),
                                   list_entities = std::move(list_entities), passes = std::move(passes)] {
    std::vector<Entity> entities;
    if (!system.enabled()) return;
    list_entities(entities);
    // Clients are sent the last values and events of an entity that this tick has removed.
    for (const std::uint32_t slot : processor.journal().deleted()) {
      const Entity entity = processor.world_host().projection().entity_with(processor.replica().record(slot).id);
      if (passes(entity)) entities.push_back(entity);
    }
    for (auto [connection] : world.query<With<Connection>>()) {
      const RemotePeer* client = processor.client_of(connection);
      if (client == nullptr || client->is_worker()) continue;
      for (const Entity entity : entities) {
        if (!can_see(world, connection, entity)) processor.fog().hide(world.id_of(entity).value, client->id());
      }
    }
  });
}

}  // namespace mayfly::detail
