#pragma once

#include <optional>
#include <string>

#include "mayfly/server_options.h"
#include "mayfly/wire.pb.h"
#include "token_checker.h"

namespace mayfly::detail {

/// Decides who a client is, from its token and the game's `authenticate` function.
class Authenticator {
 public:
  /// `options` must outlive the authenticator.
  explicit Authenticator(const ServerOptions& options) : options_(options) {}

  /// Loads or reloads the token keys. On failure the old keys stay in use.
  Result<> load_keys();
  [[nodiscard]] bool has_keys() const { return tokens_.has_value(); }

  /// Propagates exceptions from the game's `authenticate` function.
  [[nodiscard]] Result<Identity> identify(const wire::Hello& hello, const std::string& address) const;

 private:
  const ServerOptions& options_;
  std::optional<TokenChecker> tokens_;
};

}  // namespace mayfly::detail
