#include <mayfly/common.h>

#include "game.mayfly.h"

namespace game::parents_page {

using mayfly::Entity;
using mayfly::Parent;
using mayfly::Position;
using mayfly::Rotation;

Entity spawn_knight(mayfly::World& world) {
  const Entity knight = world.spawn(Player{}, Position{}, Rotation{});
  world.spawn(Sword{}, Parent{.entity = world.id_of(knight), .offset = {.x = 0.4F, .y = 1}});
  return knight;
}

void board(mayfly::World& world, Entity rider, Entity car) {
  world.add(rider, Parent{.entity = world.id_of(car), .offset = {.y = 0.5F}, .own_lifetime = true});
}

void leave(mayfly::World& world, Entity rider) { world.write<Parent>(rider).entity = {}; }

}  // namespace game::parents_page
