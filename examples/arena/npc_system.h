#pragma once

#include <mayfly/common.h>

namespace arena {

/// Moves the NPCs over which this peer has authority. Workers have it if any are connected, and otherwise the server.
class NpcSystem final : public mayfly::System {
 public:
  void update(mayfly::World& world, const mayfly::Frame& frame) override;
};

}  // namespace arena
