#include "rocket_system.h"

namespace arena {

using mayfly::Position;

void RocketSystem::update(mayfly::World& world, const mayfly::Frame& frame) {
  const auto position_of = [&world](mayfly::Entity player) { return world.get<Position>(player); };
  for (auto [entity, position, rocket] : world.query<mayfly::Write<Position>, Rocket>()) {
    const mayfly::Ray flight{on_ground(position), on_ground(position + rocket.velocity * frame.dt.count()),
                             wall_category, world.entity_with(rocket.shooter)};
    const mayfly::RayHit end = follow_shot(world, walls_, flight, position_of);
    position = position_at(end.point);
    if (explode_ && (end.entity || end.point != flight.to)) explode_(world, entity);
  }
}

}  // namespace arena
