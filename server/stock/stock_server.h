#pragma once

#include <string>

#include "dynamic/schema_files.h"
#include "mayfly/server.h"

namespace mayfly::stock {

/// With `dev`, every client is granted what it asks for, so any address but loopback is refused.
Result<ServerOptions> checked_options(ServerOptions options, bool dev);

Result<Schema> schema_from(const detail::SchemaFiles& files);

/// After an error the world may hold a part of the file, so the server is not to be started.
Result<> load_world(const std::string& path, const Schema& schema, double position_precision, World& world);

}  // namespace mayfly::stock
