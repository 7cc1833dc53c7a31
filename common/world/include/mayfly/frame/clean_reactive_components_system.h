#pragma once

#include "mayfly/frame/system.h"

namespace mayfly {

/// Removes every reactive and temporary component, and destroys the entities whose removal the frame has shown. Each
/// Scene has one, pinned after all that game code can add at any priority, so a game never makes its own.
class CleanReactiveComponentsSystem final : public System {
 public:
  void update(World& world, const Frame& frame) override;

 private:
  friend class Scene;

  CleanReactiveComponentsSystem() : System({.priority = priority::lowest}) {}
};

}  // namespace mayfly
