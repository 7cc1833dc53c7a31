#pragma once

#include <chrono>
#include <string_view>
#include <vector>

#include "mayfly/reactive/connection.h"
#include "token_key.h"

namespace mayfly::detail {

class TokenChecker {
 public:
  static Result<TokenChecker> make(const TokenPolicy& policy);

  /// Error messages never include the token.
  [[nodiscard]] Result<Identity> check(std::string_view token, std::chrono::system_clock::time_point now) const;

 private:
  TokenChecker() = default;

  TokenPolicy policy_;
  std::vector<TokenKey> keys_;
};

}  // namespace mayfly::detail
