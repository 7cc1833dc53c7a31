#include "websocket.h"

#include "websocket/websocket_link.h"

namespace mayfly::detail {
namespace {

/// A socket that broke before it was accepted may have no address.
Url remote_of(const Link& link) {
  const Result<Url> url = Url::parse(link.address);
  return url ? *url : Url{};
}

}  // namespace

Result<WebSocketAcceptor> WebSocketAcceptor::make(const WebSocketOptions& options, bool refuses_proxies) {
  const auto origins = websocket::AllowedOrigins::parse(options.origins);
  if (!origins) return origins.error();
  const auto proxies = websocket::TrustedProxies::parse(options.trusted_proxies);
  if (!proxies) return proxies.error();
  return WebSocketAcceptor(
      std::make_shared<const websocket::Policy>(websocket::Policy{*origins, *proxies, refuses_proxies}));
}

std::shared_ptr<Link> WebSocketAcceptor::accept(std::shared_ptr<Link> link, const std::string& scheme) const {
  Url remote = remote_of(*link);
  remote.scheme = scheme;
  auto upgrade = std::make_unique<websocket::ServerUpgrade>(policy_, remote.host);
  return std::make_shared<websocket::WebSocketLink>(websocket::Side::Server, std::move(upgrade), std::move(link),
                                                    std::move(remote));
}

bool WebSocketAcceptor::is_from_proxy(const Link& socket) const {
  return policy_->proxies.contains(remote_of(socket).host);
}

std::shared_ptr<Link> connect_websocket(std::shared_ptr<Link> link, const Url& url) {
  return std::make_shared<websocket::WebSocketLink>(
      websocket::Side::Client, std::make_unique<websocket::ClientUpgrade>(url), std::move(link), url);
}

}  // namespace mayfly::detail
