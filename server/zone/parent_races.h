#pragma once

#include "zone_context.h"

namespace mayfly::detail {

/// Two servers can each accept a Parent that is valid alone, and that with the other's makes a cycle or too long a
/// chain. This clears the one that has to go, if it is this server's. The hierarchy must be up to date.
void clear_invalid_parents(ZoneContext& context);

}  // namespace mayfly::detail
