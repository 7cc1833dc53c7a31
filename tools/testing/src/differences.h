#pragma once

#include <string>
#include <vector>

#include "mayfly/reactive/world.h"

namespace mayfly::detail {

/// Compares what game code would read in each world, once rounded. Components that the client's schema lacks are left
/// out.
std::vector<std::string> find_differences(World& server, World& client);

}  // namespace mayfly::detail
