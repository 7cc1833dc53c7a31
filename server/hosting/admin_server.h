#pragma once

#include <functional>
#include <string>

#include "http/http_listener.h"
#include "mayfly/hosting.h"
#include "server_health.h"

namespace mayfly::detail {

/// Serves /healthz, /readyz and /metrics on threads of its own.
class AdminServer {
 public:
  /// Several threads may call `metrics` at once.
  AdminServer(const ServerHealth& health, std::function<std::string()> metrics);

  /// Returns its URL, with the real port.
  Result<std::string> listen(const AdminOptions& options);
  /// Reads it again. A failure changes nothing.
  Result<> reload_token();

 private:
  AdminOptions options_;
  Url url_;
  HttpListener listener_;
};

}  // namespace mayfly::detail
