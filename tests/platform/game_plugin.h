#pragma once

#include "game.mayfly.h"
#include "mayfly/server.h"

namespace mayfly::test {

struct Score {
  int points = 0;
};

/// What a shared library does with a world that the program made.
struct GamePlugin {
  const Schema& (*schema)();
  /// Its copy of a key, to show that it has one.
  const detail::TypeKey* health_key;
  /// Gives the entity a Score, and a Marker of its own unnamed namespace. Returns its Health.
  int (*decorate)(World& world, Entity entity);
  void (*damage)(World& world, Entity entity, int amount);
  int (*count_damage)(World& world);
  void (*refuse_negative_health)(Server& server);
  int (*points_in)(const RequestContext& context);
  void (*tween_score)(World& world, Entity entity, int to);
  const detail::MessageTable& (*angle_table)();
};

}  // namespace mayfly::test
