#include "npc_system.h"

#include <algorithm>

#include "rules.h"

namespace arena {

void NpcSystem::update(mayfly::World& world, const mayfly::Frame& frame) {
  if (phase_of(world) != Match::Phase::PLAYING) return;
  // All state is in components, so that another peer can take over at any time.
  for (auto [entity, npc, position] : world.query<mayfly::Write<Npc>, mayfly::Write<mayfly::Position>>()) {
    const double heading = static_cast<double>(world.id_of(entity).value) + 0.02 * ++npc.steps;
    position.x = std::clamp(position.x + npc_speed * frame.dt.count() * std::cos(heading), -half_width, half_width);
    position.z = std::clamp(position.z + npc_speed * frame.dt.count() * std::sin(heading), -half_width, half_width);
  }
}

}  // namespace arena
