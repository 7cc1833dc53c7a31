#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/core/result.h"

namespace mayfly::detail {

/// scheme://host:port, where the scheme chooses the transport. A WebSocket URL may have a path, and needs no port.
struct Url {
  std::string scheme;
  /// An IPv6 address is held without its brackets.
  std::string host;
  std::uint16_t port = 0;
  /// For listening on [::], which otherwise takes IPv4 clients too.
  bool is_ipv6_only = false;
  /// With its query, if it has one. Empty for "/".
  std::string path{};

  static Result<Url> parse(std::string_view text);
  /// Parses HOST:PORT, the form of an HTTP listener's address.
  static Result<Url> parse_address(const std::string& text);
  /// Parses one or more URLs separated by commas.
  static Result<std::vector<Url>> parse_list(std::string_view text);
  [[nodiscard]] std::string to_string() const;
  /// The host, and the port unless it is the scheme's default.
  [[nodiscard]] std::string authority() const;
  [[nodiscard]] bool is_encrypted() const { return is_tls_stream() || is_quic(); }
  /// Whether the link is TLS over TCP.
  [[nodiscard]] bool is_tls_stream() const { return scheme == "tls" || scheme == "wss"; }
  [[nodiscard]] bool is_quic() const { return scheme == "quic"; }
  [[nodiscard]] bool is_websocket() const { return scheme == "ws" || scheme == "wss"; }
  /// The scheme to recommend in place of this unencrypted one.
  [[nodiscard]] std::string encrypted_scheme() const { return is_websocket() ? "wss://" : "tls://"; }
};

}  // namespace mayfly::detail
