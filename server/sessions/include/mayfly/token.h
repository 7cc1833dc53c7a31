#pragma once

#include <chrono>
#include <string>

#include "mayfly/core/result.h"
#include "mayfly/reactive/connection.h"
#include "mayfly/transport/security.h"

namespace mayfly {

struct TokenClaims {
  /// `sub` and `attributes`.
  Identity identity{};
  std::string audience{};
  /// From now until `exp`.
  std::chrono::seconds lifetime{std::chrono::minutes{10}};
};

/// A JSON Web Token, as any other library would make it. `key` is an HS256 secret, or an ES256 private key in PEM.
Result<std::string> mint_token(const KeySource& key, const TokenClaims& claims);

}  // namespace mayfly
