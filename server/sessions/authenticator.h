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
  /// `options` must outlive it.
  explicit Authenticator(const ServerOptions& options) : options_(options) {}

  /// Reads the token keys, for the first time or again. A failure changes nothing.
  Result<> load_keys();
  [[nodiscard]] bool has_keys() const { return tokens_.has_value(); }

  /// Throws what the game's function does.
  [[nodiscard]] Result<Identity> identify(const wire::Hello& hello, const std::string& address) const;

 private:
  const ServerOptions& options_;
  std::optional<TokenChecker> tokens_;
};

}  // namespace mayfly::detail
