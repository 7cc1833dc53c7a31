#pragma once

#include <functional>

namespace mayfly::detail {

/// Runs `work`, which may block for ever, on a thread that nobody joins. If Mayfly is in a shared library that is
/// unloaded meanwhile, the library stays mapped until the thread ends. Throws std::system_error.
void start_detached_thread(std::function<void()> work);

}  // namespace mayfly::detail
