#pragma once

#include <memory>
#include <vector>

#include "mayfly/reactive/world.h"
#include "protocol/change_set.h"

namespace mayfly::detail {

/// Unlike reactive components, an observer sees every tick of an entity, also in the frame that adds it.
class WorldObserver {
 public:
  virtual ~WorldObserver() = default;
  /// The changes have been applied to the world.
  virtual void observe(const ChangeSet& changes) = 0;
  /// No system has moved the entity yet.
  virtual void observe_predicted_spawn(Entity entity) = 0;
};

/// On a client's connection entity.
struct WorldObservers {
  template <class Visit>
  static void notify(const World& world, Visit visit) {
    const auto* observers = world.find<WorldObservers>(world.connection());
    if (observers == nullptr) return;
    for (const auto& weak : observers->all) {
      if (const auto observer = weak.lock()) visit(*observer);
    }
  }

  std::vector<std::weak_ptr<WorldObserver>> all;
};

}  // namespace mayfly::detail
