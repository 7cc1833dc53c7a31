#pragma once

#include "mayfly/ecs/entity.h"
#include "mayfly/gameplay/transform.h"

namespace mayfly::detail {

/// How far MotionSystem has moved a collider in this frame.
struct Travelled {
  using lifetime = Temporary;
  Vec2 step{};
};

}  // namespace mayfly::detail
