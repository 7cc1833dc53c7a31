#pragma once

#include <memory>

#include "mayfly/transport/link_conditions.h"
#include "network.h"

namespace mayfly::detail {

/// The same network with these conditions on each link. Throws UsageError for one that is out of range.
std::unique_ptr<Network> with_conditions(std::unique_ptr<Network> network, const LinkConditions& conditions);

}  // namespace mayfly::detail
