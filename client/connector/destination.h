#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "mayfly/client_options.h"
#include "net/network.h"
#include "net/tls.h"
#include "session/session_options.h"

namespace mayfly::detail {

inline constexpr std::string_view replay_scheme = "replay://";

/// A server's URLs, and how to verify its certificate.
class Destination {
 public:
  /// Refuses an unencrypted URL on another machine if `options` has a token or a trust.
  static Result<Destination> make(std::string_view url, const ClientOptions& options);

  /// Whether the token may be sent to these URLs.
  Result<> check_token(std::string_view token) const;

  [[nodiscard]] std::shared_ptr<Link> connect(Network& network, std::size_t index = 0) const;
  /// For a ClientSession, which `network` must outlive.
  [[nodiscard]] Transport transport(Network& network) const;

 private:
  Destination() = default;

  /// The same trust, for the URLs that a room host has named.
  [[nodiscard]] Result<Destination> redirected(std::string_view url_list) const;

  std::vector<Url> urls_;
  std::optional<Tls> tls_;
  /// The first unencrypted URL on another machine, unless `allow_insecure` is set.
  std::optional<Url> exposed_;
  TlsTrust trust_;
  bool allows_insecure_ = false;
};

}  // namespace mayfly::detail
