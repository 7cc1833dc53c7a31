#pragma once

#include <mayfly/common.h>

namespace fleet {

// Answers Buy.
class Shop : public mayfly::System {
 public:
  void update(mayfly::World& world, const mayfly::Frame& frame) override;
};

}  // namespace fleet
