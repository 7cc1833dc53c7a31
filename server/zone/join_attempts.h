#pragma once

#include <string>

namespace mayfly::detail {

/// What one attempt to join a world keeps for the next.
struct JoinAttempts {
  /// When the servers' latest lease was to end, as the store writes a time.
  std::string last_expiry{};
};

}  // namespace mayfly::detail
