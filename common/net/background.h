#pragma once

#include <functional>

#include "network.h"

namespace mayfly::detail {

/// Calls `work` periodically until the registration is destroyed. Destruction waits for a call in progress.
/// `work` must not block: the whole process shares one thread, so that a thousand bots do not need a thousand threads.
Registration repeat_in_background(Duration period, std::function<void()> work);

}  // namespace mayfly::detail
