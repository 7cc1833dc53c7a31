#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/core/result.h"

namespace mayfly::detail::websocket {

/// The reverse proxies whose X-Forwarded-For is believed.
class TrustedProxies {
 public:
  /// Each is an address, or a network such as 10.0.0.0/8.
  static Result<TrustedProxies> parse(std::span<const std::string> networks);

  [[nodiscard]] bool contains(const std::string& host) const;

  /// The client's address, for a request from `peer`. Each proxy appends the address that it saw, so only the items
  /// from the last untrusted one onwards can be believed. Returns nothing if one of those is not an address.
  [[nodiscard]] std::optional<std::string> find_client(std::string peer, std::string_view forwarded_for) const;

 private:
  /// An IPv4 network is held as IPv4-mapped.
  struct Prefix {
    std::array<unsigned char, 16> address;
    unsigned short bits;
  };

  std::vector<Prefix> prefixes_;
};

}  // namespace mayfly::detail::websocket
