#pragma once

#include <mayfly/gameplay.h>
#include <mayfly/server.h>

#include <ostream>

namespace arena {

/// On the server, on a player who has been taken down.
struct Down {
  mayfly::Seconds left;
};

/// Has a server apply its players' inputs, and judge each shot by what its shooter saw.
void add_shooting(mayfly::Server& server, const mayfly::CollisionSystem& walls, int damage, std::ostream& commentary);

}  // namespace arena
