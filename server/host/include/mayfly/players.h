#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "mayfly/common.h"

namespace mayfly {

/// Added to each connection entity that PlayerSystem has handled.
struct Avatar {
  /// Null if the client has no player entity.
  Entity player{};
};

/// Added to an entity that a PlayerSystem's function spawns, as soon as it has a key that matches a saved entity. The
/// function can use it to tell a returning player from a new one.
struct Restored {
  /// The entity to use from now on. If the saved entity is still in the world, it is that one, and the new one is
  /// discarded.
  Entity entity{};
};

/// A server system that spawns one player entity for each client except workers and spectators, and ties it to the
/// connection.
///
/// To save the character, give the entity a Persistent with a key. If an entity was saved under that key, the new one
/// takes its id and replicated components. It keeps what the function set up for this login: Access, Interest,
/// authority assignments, ties and local components.
class PlayerSystem final : public System {
 public:
  /// Spawns a new player, or returns a null entity for a spectator. It runs as one atomic group, which is undone and
  /// run again if a key must first be fetched from a store that rooms or servers share.
  using Spawn = std::function<Entity(World& world, Entity connection, const Identity& identity)>;

  explicit PlayerSystem(Spawn spawn) : System({.priority = priority::highest}), spawn_(std::move(spawn)) {}

  void initialize(World& world) override;
  void update(World& world, const Frame& frame) override;
  void teardown(World& world) override;

 private:
  [[nodiscard]] bool needs_server() const override { return true; }

  Spawn spawn_;
  /// The connections whose function must run again.
  std::vector<Entity> unfinished_;
};

}  // namespace mayfly
