#pragma once

#include <spdlog/fwd.h>

#include <memory>
#include <optional>
#include <string>

#include "key_set_cache.h"
#include "log/log_rate_limiter.h"
#include "mayfly/server_options.h"
#include "pending_connection.h"
#include "token_checker.h"

namespace mayfly::detail {

/// Decides who a client is, from its token and the game's `authenticate` function.
class Authenticator {
 public:
  /// The arguments must outlive the authenticator.
  Authenticator(const ServerOptions& options, const Clock& clock, spdlog::logger& logger)
      : options_(options), clock_(clock), logger_(logger) {}

  /// Loads or reloads the token keys. On failure the old keys stay in use.
  Result<> load_keys();
  [[nodiscard]] bool has_keys() const { return tokens_.has_value(); }

  /// True while the key set is being read again, because the client's token names a key that it lacked.
  [[nodiscard]] bool awaits_keys(PendingConnection& pending, const wire::Hello& hello);
  /// Closes the stream if the client is refused.
  [[nodiscard]] std::optional<Identity> identify(MessageStream& stream, const wire::Hello& hello);

 private:
  Result<Identity> check(const wire::Hello& hello, const std::string& address);

  const ServerOptions& options_;
  const Clock& clock_;
  spdlog::logger& logger_;
  LogRateLimiter log_limiter_;
  std::optional<TokenChecker> tokens_;
  std::unique_ptr<KeySetCache> key_set_;
};

}  // namespace mayfly::detail
