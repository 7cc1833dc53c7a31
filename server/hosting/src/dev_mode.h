#pragma once

#include "mayfly/server.h"

namespace mayfly::detail {

/// What --dev does. It refuses a URL beyond loopback.
Result<> trust_everyone(ServerOptions& options);

}  // namespace mayfly::detail
