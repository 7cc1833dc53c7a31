// The HTTP exchange that opens a WebSocket, as in RFC 6455, section 4.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mayfly/core/result.h"
#include "origins.h"
#include "proxies.h"
#include "url.h"

namespace mayfly::detail::websocket {

/// Browsers send their cookies for the host, which can take several KiB.
inline constexpr std::size_t max_head_bytes = std::size_t{32} * 1024;

/// One side of the exchange.
class Upgrade {
 public:
  struct Outcome {
    /// To be sent to the other end.
    std::string reply{};
    /// Why the link ends, if it does.
    std::optional<std::string> failure{};
    /// The client's address, if a trusted proxy has given one.
    std::optional<std::string> forwarded_host{};
  };

  virtual ~Upgrade() = default;

  /// What this side sends first.
  [[nodiscard]] virtual std::string request() const = 0;
  /// `head` is all that has arrived, up to the end of the head. Returns nothing while more is needed.
  [[nodiscard]] virtual std::optional<Outcome> read(std::string_view head) const = 0;
};

class ClientUpgrade final : public Upgrade {
 public:
  explicit ClientUpgrade(Url url);

  [[nodiscard]] std::string request() const override;
  [[nodiscard]] std::optional<Outcome> read(std::string_view head) const override;

 private:
  Url url_;
  std::string key_;
};

/// Whom a server accepts.
struct Policy {
  AllowedOrigins origins;
  TrustedProxies proxies;
  /// The server trusts its clients because they are on this machine, which a proxy's are not.
  bool refuses_proxies = false;
};

class ServerUpgrade final : public Upgrade {
 public:
  ServerUpgrade(std::shared_ptr<const Policy> policy, std::string peer_host)
      : policy_(std::move(policy)), peer_host_(std::move(peer_host)) {}

  [[nodiscard]] std::string request() const override { return {}; }
  [[nodiscard]] std::optional<Outcome> read(std::string_view head) const override;

 private:
  std::shared_ptr<const Policy> policy_;
  std::string peer_host_;
};

/// The response of a server that closes a link before it has read the request.
std::string unavailable_response();

}  // namespace mayfly::detail::websocket
