#pragma once

#include <memory>
#include <string>

#include "base/link.h"
#include "mayfly/transport/security.h"
#include "url.h"

namespace mayfly::detail {
namespace websocket {
struct Policy;
}

/// A server's settings for ws:// and wss://. Copies share them.
class WebSocketAcceptor {
 public:
  static Result<WebSocketAcceptor> make(const WebSocketOptions& options, bool refuses_proxies = false);

  /// Wraps a new link, which for wss:// is already wrapped in TLS. The result is `established` after the upgrade.
  [[nodiscard]] std::shared_ptr<Link> accept(std::shared_ptr<Link> link, const std::string& scheme) const;
  /// If so, the client's own address is known only after the upgrade.
  [[nodiscard]] bool is_from_proxy(const Link& socket) const;

 private:
  explicit WebSocketAcceptor(std::shared_ptr<const websocket::Policy> policy) : policy_(std::move(policy)) {}

  std::shared_ptr<const websocket::Policy> policy_;
};

/// The client's side of WebSocketAcceptor::accept().
[[nodiscard]] std::shared_ptr<Link> connect_websocket(std::shared_ptr<Link> link, const Url& url);

}  // namespace mayfly::detail
