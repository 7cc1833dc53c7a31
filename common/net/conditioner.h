#pragma once

#include <memory>

#include "mayfly/transport/link_conditions.h"
#include "network.h"

namespace mayfly::detail {

/// Wraps `network` so that every link has these conditions. Throws UsageError if a condition is out of range.
std::unique_ptr<Network> with_conditions(std::unique_ptr<Network> network, const LinkConditions& conditions);

}  // namespace mayfly::detail
