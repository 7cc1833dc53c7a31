#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "mayfly/client_options.h"
#include "net/network.h"
#include "net/tls.h"

namespace mayfly::detail {

/// A server's URLs, and how to know that it is that server.
class Destination {
 public:
  /// Also refuses to give the token, or what was meant to be encrypted, away in the clear.
  static Result<Destination> make(std::string_view url, const ClientOptions& options);

  /// Whether it may be sent there.
  Result<> check_token(std::string_view token) const;

  [[nodiscard]] std::shared_ptr<Link> connect(Network& network, std::size_t index = 0) const;
  [[nodiscard]] std::size_t url_count() const { return urls_.size(); }

 private:
  Destination() = default;

  std::vector<Url> urls_;
  std::optional<Tls> tls_;
  /// The first that others could listen in on.
  std::optional<Url> exposed_;
};

}  // namespace mayfly::detail
