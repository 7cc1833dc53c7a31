#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/core/result.h"

namespace mayfly::detail::websocket {

/// The web pages that may connect: those that were listed, and those that a browser loaded from its own machine.
///
/// A page whose origin matches the request's Host is not trusted for that, since a foreign page can make its own host
/// name resolve to this server.
class AllowedOrigins {
 public:
  static Result<AllowedOrigins> parse(std::span<const std::string> patterns);

  /// `origin` is the value of the request's Origin field.
  [[nodiscard]] bool contains(std::string_view origin) const;

 private:
  struct Origin {
    std::string scheme;
    std::string host;
    std::uint16_t port = 0;
  };

  static std::optional<Origin> parse_origin(std::string_view text);

  std::vector<Origin> listed_;
  bool contains_all_ = false;
};

}  // namespace mayfly::detail::websocket
