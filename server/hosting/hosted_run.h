#pragma once

#include "mayfly/hosting.h"

namespace mayfly::detail {

/// Runs a server, from opening the store to the final commit. `options.server.logger` must be set.
Result<> run_hosted(const HostingOptions& options, const Schema& schema, const SetUpGame& set_up);

}  // namespace mayfly::detail
