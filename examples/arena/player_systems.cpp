#include "player_systems.h"

#include "flag_system.h"
#include "rocket_system.h"

namespace arena {

using mayfly::Position;

const PlayerPrediction& add_player_systems(mayfly::Client& client, PlayerPrediction::Pilot pilot, Movement movement) {
  mayfly::Scene& scene = client.scene();
  scene.add_system<FlagSystem>();
  scene.add_system<RocketSystem>(movement.walls);
  scene.add_system<mayfly::InterpolationSystem<Position>>(
      client, mayfly::InterpolationOptions<Position>{.teleports = {teleport_distance}});
  return scene.add_system<PlayerPrediction>(client, std::move(pilot), std::move(movement),
                                            mayfly::PredictionOptions{.snap_distance = teleport_distance});
}

std::optional<Position> shown_at(const mayfly::World& world, mayfly::Entity entity) {
  const auto* shown = world.find<mayfly::Interpolated<Position>>(entity);
  return shown != nullptr ? std::optional(shown->value) : std::nullopt;
}

}  // namespace arena
