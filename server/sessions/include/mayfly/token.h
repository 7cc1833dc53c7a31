#pragma once

#include <chrono>
#include <string>

#include "mayfly/core/result.h"
#include "mayfly/reactive/connection.h"
#include "mayfly/transport/security.h"

namespace mayfly {

struct TokenClaims {
  /// The `sub` and `attributes` claims.
  Identity identity{};
  std::string audience{};
  /// The time from now until `exp`.
  std::chrono::seconds lifetime{std::chrono::minutes{10}};
};

/// Creates a standard JSON Web Token. `key` is an HS256 secret, or a private key in PEM for ES256, RS256 or EdDSA.
Result<std::string> mint_token(const KeySource& key, const TokenClaims& claims);

}  // namespace mayfly
