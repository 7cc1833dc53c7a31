#pragma once

#include <functional>
#include <string>

#include "http/http_listener.h"
#include "mayfly/hosting.h"
#include "server_health.h"

namespace mayfly::detail {

/// Serves /healthz, /readyz and /metrics on its own threads.
class AdminServer {
 public:
  /// Several threads may call `metrics` at once.
  AdminServer(const ServerHealth& health, std::function<std::string()> metrics);

  /// Returns the listener's URL, with the actual port.
  Result<std::string> listen(const AdminOptions& options);
  /// Reads the token again. On failure the old token stays in use.
  Result<> reload_token();

 private:
  AdminOptions options_;
  Url url_;
  HttpListener listener_;
};

}  // namespace mayfly::detail
