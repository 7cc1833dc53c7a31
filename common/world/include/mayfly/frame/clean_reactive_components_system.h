#pragma once

#include "mayfly/frame/system.h"

namespace mayfly {

/// Removes every reactive and temporary component, and destroys the entities whose removal this frame reported. Every
/// Scene has one. It runs after the frame is sent, even if another system has thrown.
class CleanReactiveComponentsSystem final : public System {
 public:
  void update(World& world, const Frame& frame) override;

 private:
  friend detail::Schedule;

  CleanReactiveComponentsSystem() : System({.priority = priority::lowest, .name = "CleanReactiveComponentsSystem"}) {}
};

}  // namespace mayfly
