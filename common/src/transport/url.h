#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mayfly/core/result.h"

namespace mayfly::detail {

/// scheme://host:port, where the scheme chooses the transport.
struct Url {
  std::string scheme;
  /// An IPv6 address is held without its brackets.
  std::string host;
  std::uint16_t port = 0;

  static Result<Url> parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;
};

}  // namespace mayfly::detail
