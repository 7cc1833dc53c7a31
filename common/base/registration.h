#pragma once

#include <memory>

namespace mayfly::detail {

/// Ends something when it is destroyed.
using Registration = std::shared_ptr<void>;

}  // namespace mayfly::detail
