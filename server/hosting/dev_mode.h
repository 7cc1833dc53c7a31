#pragma once

#include "mayfly/server.h"

namespace mayfly::detail {

/// Fails if the options would let another machine, or any web page, reach the server.
Result<> check_dev_options(const ServerOptions& options);

/// Applies --dev to the options, after calling check_dev_options().
Result<> trust_everyone(ServerOptions& options);

}  // namespace mayfly::detail
