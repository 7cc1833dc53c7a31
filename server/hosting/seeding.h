#pragma once

#include <string>

#include "mayfly/server.h"

namespace mayfly::detail {

/// Spawns the entities of a world file. If the store is not new, Persistent entities are skipped. After an error the
/// world may be partly loaded, so the server must not be started.
Result<> load_world(const std::string& path, Server& server);

}  // namespace mayfly::detail
