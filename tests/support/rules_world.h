#pragma once

#include <mayfly/server.h>

#include "game.mayfly.h"

namespace mayfly {

/// The game behind the `rules` files in tests/data. Its rules and queries have lists that were never set.
inline void build_rules_world(Server& server) {
  World& world = server.world();
  world.spawn(game::Health{.current = 1}, Access{}, Persistent{});
  world.spawn(game::Health{.current = 2}, Access{.read = {.any_of = {"red"}}}, Persistent{});
  Access open_parts;
  set_readers<game::Bag>(open_parts, {});
  set_callers<game::Heal>(open_parts, {});
  set_writers<game::Bag>(open_parts, {.all_of = {"red"}});
  const Interest everything{{{.for_writer_of = component_id<game::Bag>}}};
  world.spawn(game::Health{.current = 3}, game::Bag{}, open_parts, everything, Persistent{});

  server.scene().on<UpdateFrame>(world.connection(), [&world](const UpdateFrame&) {
    for (const auto& [entity, requests] : world.query<CommandRequests<game::Heal>>()) {
      for (const auto& request : requests) {
        world.emit(entity, game::Damaged{request.payload.value});
        request.respond({world.write<game::Health>(entity).maximum += request.payload.value});
      }
    }
  });
}

}  // namespace mayfly
