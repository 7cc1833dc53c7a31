#pragma once

#include <mayfly/common.h>

namespace arena {

/// Walks the NPCs that this peer has authority over: in the server while there is no worker, and otherwise in those.
class NpcSystem final : public mayfly::System {
 public:
  void update(mayfly::World& world, const mayfly::Frame& frame) override;
};

}  // namespace arena
