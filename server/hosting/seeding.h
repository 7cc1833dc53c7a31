#pragma once

#include <string>

#include "mayfly/server.h"

namespace mayfly::detail {

/// Spawns the entities of a world file; with a store that has been used, only those that are not Persistent. After an
/// error the world may hold a part of it, so the server is not to be started.
Result<> load_world(const std::string& path, Server& server);

}  // namespace mayfly::detail
