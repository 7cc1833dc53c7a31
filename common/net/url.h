#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/core/result.h"

namespace mayfly::detail {

/// scheme://host:port, where the scheme chooses the transport.
struct Url {
  std::string scheme;
  /// An IPv6 address is held without its brackets.
  std::string host;
  std::uint16_t port = 0;
  /// For listening on [::], which otherwise takes IPv4 clients too.
  bool is_ipv6_only = false;

  static Result<Url> parse(std::string_view text);
  /// Parses HOST:PORT, the form of an HTTP listener's address.
  static Result<Url> parse_address(const std::string& text);
  /// Parses one or more URLs separated by commas.
  static Result<std::vector<Url>> parse_list(std::string_view text);
  [[nodiscard]] std::string to_string() const;
  [[nodiscard]] bool is_encrypted() const { return scheme != "tcp"; }
  [[nodiscard]] bool is_quic() const { return scheme == "quic"; }
};

}  // namespace mayfly::detail
