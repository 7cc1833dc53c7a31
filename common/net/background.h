#pragma once

#include <functional>

#include "network.h"

namespace mayfly::detail {

/// Calls `work` regularly until the registration is destroyed, which waits for a call that is under way. All such work
/// in a process shares one thread, so that a thousand bots do not need a thousand, and it must not block.
Registration repeat_in_background(Duration period, std::function<void()> work);

}  // namespace mayfly::detail
