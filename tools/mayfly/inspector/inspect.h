#pragma once

#include <string>

#include "mayfly/client_options.h"

namespace mayfly::tool {

struct InspectOptions {
  /// A capture, or a server's URL.
  std::string source;
  std::string listen{"127.0.0.1:8080"};
  /// In a client's capture, a name or a number.
  std::string connection;
  ClientOptions client;
};

/// Until SIGINT or SIGTERM.
int inspect(const InspectOptions& options);

}  // namespace mayfly::tool
