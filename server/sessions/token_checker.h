#pragma once

#include <chrono>
#include <span>
#include <string_view>
#include <vector>

#include "mayfly/reactive/connection.h"
#include "token_key.h"

namespace mayfly::detail {

class TokenChecker {
 public:
  static Result<TokenChecker> make(const TokenPolicy& policy);

  /// `key_set` adds to the policy's own keys. Error messages never include the token.
  [[nodiscard]] Result<Identity> check(std::string_view token, std::chrono::system_clock::time_point now,
                                       std::span<const TokenKey> key_set = {}) const;
  /// The `kid` of a token that has not been checked. Empty if it has none.
  [[nodiscard]] static std::string key_id_of(std::string_view token);

 private:
  TokenChecker() = default;

  TokenPolicy policy_;
  std::vector<TokenKey> keys_;
};

}  // namespace mayfly::detail
