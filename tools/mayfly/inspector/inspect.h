#pragma once

#include <string>

#include "mayfly/client_options.h"

namespace mayfly::tool {

struct InspectOptions {
  /// A capture, or a server's URL.
  std::string source;
  std::string listen{"127.0.0.1:8080"};
  /// Selects a connection in a client's capture, by name or number.
  std::string connection;
  ClientOptions client;
};

/// Runs until SIGINT or SIGTERM.
int inspect(const InspectOptions& options);

}  // namespace mayfly::tool
