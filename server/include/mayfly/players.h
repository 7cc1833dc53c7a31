#pragma once

#include <functional>
#include <utility>

#include "mayfly/common.h"

namespace mayfly {

/// On a connection entity that PlayerSystem has dealt with.
struct Avatar {
  /// Null if it was given none.
  Entity player{};
};

/// A server system that gives each client but a worker one player entity, which ends with its connection.
class PlayerSystem final : public System {
 public:
  /// Spawns the player, or returns a null entity for a spectator.
  using Spawn = std::function<Entity(World& world, Entity connection, const Identity& identity)>;

  explicit PlayerSystem(Spawn spawn) : System({.priority = priority::highest}), spawn_(std::move(spawn)) {}

  void update(World& world, const Frame& frame) override;

 private:
  Spawn spawn_;
};

}  // namespace mayfly
