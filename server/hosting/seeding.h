#pragma once

#include <string>

#include "mayfly/store.h"

namespace mayfly::detail {

/// Opens the store and loads the world file. Either name may be empty.
Result<> fill_world(Server& server, const StoreOptions& store, const std::string& world_file);

/// For a server with no shared store. Spawns the entities of a world file. If the store is not new, Persistent entities
/// are skipped. After an error the world may be partly loaded, so the server must not be started.
Result<> load_world(const std::string& path, Server& server);

}  // namespace mayfly::detail
