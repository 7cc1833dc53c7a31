#pragma once

#include <mayfly/interpolation.h>
#include <mayfly/prediction.h>

#include "movement.h"

namespace arena {

using PlayerPrediction = mayfly::PredictionSystem<Input, mayfly::Position, mayfly::Rotation, mayfly::Parent, Weapon>;

/// Adds the systems that every client needs to play, whether a person or a bot supplies the input.
const PlayerPrediction& add_player_systems(mayfly::Client& client, PlayerPrediction::Pilot pilot, Movement movement);

/// Where this client shows an entity.
std::optional<mayfly::Position> shown_at(const mayfly::World& world, mayfly::Entity entity);

}  // namespace arena
