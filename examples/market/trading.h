#pragma once

#include <mayfly/common.h>

namespace market {

// Answers Post, Cancel and Buy.
struct Trading : mayfly::System {
  void update(mayfly::World& world, const mayfly::Frame& frame) override;
};

}  // namespace market
