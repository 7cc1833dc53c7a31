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

/// On an entity that a PlayerSystem's function has spawned with a key under which one was saved, from the moment that
/// it has the key. So the function can tell a returning player from a newcomer.
struct Restored {
  /// The one to go on with. It is another if the saved entity is still in the world, and the new one then vanishes.
  Entity entity{};
};

/// A server system that gives each client but a worker one player entity, which is tied to its connection.
///
/// Give the entity a Persistent with a key, and it is a saved character: if an entity with that key was saved, the new
/// one takes its id and its replicated components. What the function did for this login stays: Access, Interest,
/// assignments of authority, ties and local components.
class PlayerSystem final : public System {
 public:
  /// Spawns the player as a newcomer, or returns a null entity for a spectator. It runs as one atomic group.
  using Spawn = std::function<Entity(World& world, Entity connection, const Identity& identity)>;

  explicit PlayerSystem(Spawn spawn) : System({.priority = priority::highest}), spawn_(std::move(spawn)) {}

  void update(World& world, const Frame& frame) override;

 private:
  [[nodiscard]] bool needs_server() const override { return true; }

  Spawn spawn_;
};

}  // namespace mayfly
