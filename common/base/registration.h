#pragma once

#include <memory>

namespace mayfly::detail {

/// An RAII handle: destroying the last copy cancels whatever was registered.
using Registration = std::shared_ptr<void>;

}  // namespace mayfly::detail
