#pragma once

#include <spdlog/fwd.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "mayfly/server_options.h"
#include "mayfly/wire.pb.h"
#include "net/tls.h"
#include "token_checker.h"

namespace mayfly::detail {

/// A server's certificate and keys, and the decision of who a client is.
class Authenticator {
 public:
  /// Refuses a URL that would put an unprotected server on the network. `options` must outlive it.
  static Result<Authenticator> make(std::span<const Url> urls, const ServerOptions& options, spdlog::logger& logger);

  /// So that it is given the certificate again after a reload.
  void note_listener(const Network::Listener& listener);
  /// Reads the certificate and the token keys again. Either stays as it was if it is unfit, and the log says why.
  Result<> reload();

  [[nodiscard]] std::shared_ptr<Link> secure(const Url& url, std::shared_ptr<Link> link);
  /// Null if it has no certificate.
  [[nodiscard]] const Tls* tls() const { return tls_ ? &*tls_ : nullptr; }
  /// Throws what the authenticator does.
  [[nodiscard]] Result<Identity> identify(const wire::Hello& hello, const std::string& address) const;

 private:
  Authenticator(const ServerOptions& options, spdlog::logger& logger) : options_(&options), logger_(&logger) {}

  Result<> reload_certificate();
  Result<> reload_token_keys();
  /// Logs once that the certificate is out of date.
  void watch_dates();

  const ServerOptions* options_;
  spdlog::logger* logger_;

  std::optional<Tls> tls_;
  /// None once it has been logged as out of date.
  std::optional<Tls::Validity> validity_;
  std::vector<std::function<Result<>(const Tls&)>> tls_users_;
  std::optional<TokenChecker> tokens_;
};

}  // namespace mayfly::detail
