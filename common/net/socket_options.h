#pragma once

#include <cstdint>

namespace mayfly::detail {

/// Lets a listening socket bind a port whose last connections are still closing, but never one that another listens on.
void allow_rebinding(std::intptr_t socket);

}  // namespace mayfly::detail
