#pragma once

#include <string>
#include <vector>

#include "mayfly/server.h"

namespace mayfly::detail {

/// Compares what game code would read in each world, once rounded. What the client should not see, and the
/// values of components that its schema lacks, are left out.
std::vector<std::string> find_differences(Server& server, Entity connection, World& client);

}  // namespace mayfly::detail
