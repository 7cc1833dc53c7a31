#pragma once

#include <mayfly/gameplay.h>
#include <mayfly/server.h>

#include <ostream>

namespace arena {

/// A server-side component on a player who has been taken down.
struct Down {
  mayfly::Seconds left;
};

/// Adds the server systems that apply players' inputs, with lag compensation for shots.
void add_shooting(mayfly::Server& server, const mayfly::CollisionSystem& walls, int damage, std::ostream& commentary);

}  // namespace arena
