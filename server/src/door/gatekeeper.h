#pragma once

#include <spdlog/fwd.h>

#include <memory>
#include <optional>
#include <span>

#include "door/token_checker.h"
#include "mayfly/server.h"
#include "mayfly/wire.pb.h"
#include "transport/tls.h"

namespace mayfly::detail {

/// A server's certificate and keys, and the decision of who a client is.
class Gatekeeper {
 public:
  /// Refuses a URL that would put an unprotected server on the network. `options` must outlive it.
  static Result<Gatekeeper> make(std::span<const Url> urls, const ServerOptions& options, spdlog::logger& logger);

  [[nodiscard]] std::shared_ptr<Link> secure(const Url& url, std::shared_ptr<Link> link) const;
  /// Null if it has no certificate.
  [[nodiscard]] const Tls* tls() const { return tls_ ? &*tls_ : nullptr; }
  /// Throws what the authenticator does.
  [[nodiscard]] Result<Identity> identify(const wire::Hello& hello, const std::string& address) const;

 private:
  explicit Gatekeeper(const ServerOptions& options) : options_(&options) {}

  const ServerOptions* options_;

  std::optional<Tls> tls_;
  std::optional<TokenChecker> tokens_;
};

}  // namespace mayfly::detail
