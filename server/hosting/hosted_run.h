#pragma once

#include "mayfly/hosting.h"

namespace mayfly::detail {

/// From opening the store to the last commit. The options have a logger.
Result<> run_hosted(const HostingOptions& options, const Schema& schema, const SetUpGame& set_up);

}  // namespace mayfly::detail
