#include "mayfly/frame/clean_reactive_components_system.h"

#include "replicator.h"

namespace mayfly {

void CleanReactiveComponentsSystem::update(World& world, const Frame& /*frame*/) {
  detail::WorldAccess::replicator(world).clean();
}

}  // namespace mayfly
