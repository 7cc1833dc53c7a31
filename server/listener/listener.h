#pragma once

#include <spdlog/logger.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mayfly/server_options.h"
#include "net/network.h"
#include "net/tls.h"
#include "net/websocket.h"
#include "sessions/authenticator.h"
#include "sessions/incoming_link.h"

namespace mayfly::detail {

/// A server's listening sockets and its certificate. It passes each new connection to `on_link`.
class Listener {
 public:
  /// The arguments must outlive the listener.
  Listener(Network& network, const ServerOptions& options, spdlog::logger& logger,
           std::function<void(const IncomingLink&)> on_link)
      : network_(network), options_(options), logger_(logger), on_link_(std::move(on_link)) {}

  /// Listens on all of the URLs or on none, and returns them with their actual ports. Without `allow_insecure`, it
  /// refuses a non-loopback URL unless the server has both encryption and tokens.
  Result<std::string> open(std::string_view url_list);
  void close() { sockets_.clear(); }

  [[nodiscard]] bool has_certificate() const { return tls_.has_value(); }
  /// Applies to clients that connect from now on. On failure the old certificate stays in use.
  Result<> reload_certificate();

 private:
  Result<> load_certificate(std::span<const Url> urls);
  void accept(const Url& url, const std::shared_ptr<Link>& socket);
  /// Logs an error, once, if the certificate is outside its validity period.
  void check_dates();

  Network& network_;
  const ServerOptions& options_;
  spdlog::logger& logger_;
  std::function<void(const IncomingLink&)> on_link_;

  std::optional<WebSocketAcceptor> websocket_;
  std::optional<Tls> tls_;
  /// Reset once check_dates() has logged its error.
  std::optional<Tls::Validity> validity_;
  std::vector<Network::Listener> sockets_;
};

/// Reloads the certificate and the token keys, and logs the outcome of each.
Result<> reload_keys(Listener& listener, Authenticator& authenticator, spdlog::logger& logger);

}  // namespace mayfly::detail
