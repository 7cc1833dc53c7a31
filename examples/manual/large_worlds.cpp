#include <mayfly/fog.h>

#include <string>
#include <vector>

#include "game.mayfly.h"

namespace game::large_worlds_page {

void limit_view(mayfly::World& world, mayfly::Entity player) {
  // Every entity within 100 units of the player.
  const mayfly::InterestQuery nearby{.for_writer_of = mayfly::component_id<Steering>,
                                     .constraint = {.sphere = mayfly::Sphere{.radius = 100, .relative = true}},
                                     .margin = 5};
  // For the map: only the Position of every player, twice a second.
  const mayfly::InterestQuery markers{.for_writer_of = mayfly::component_id<Steering>,
                                      .constraint = {.components = mayfly::component_ids<Player>()},
                                      .components = mayfly::component_ids<mayfly::Position>(),
                                      .max_rate = 2};
  world.add(player, mayfly::Interest{.queries = {nearby, markers}});
}

void protect(mayfly::World& world, mayfly::Entity entity, const mayfly::Identity& owner) {
  mayfly::Access access{.read = {.any_of = {"team:red", "worker"}}};
  mayfly::set_readers<Purse>(access, mayfly::only(owner));
  mayfly::set_writers<Npc, mayfly::Position>(access, {.any_of = {"worker"}});
  mayfly::set_callers<Heal>(access, {.all_of = {"medic", "team:red"}});
  world.add(entity, access);
}

bool has_line_of_sight(const mayfly::World& world, mayfly::Entity connection, mayfly::Entity entity);

void add_fog(mayfly::Server& server) {
  server.scene().add_system<mayfly::FogSystem<mayfly::With<Player>>>(server, has_line_of_sight);
}

void share_purse(mayfly::Access& access, const std::vector<std::string>& party) {
  mayfly::set_readers<Purse>(access, {.any_of = party});  // Nobody, while the party is empty.
}

}  // namespace game::large_worlds_page
