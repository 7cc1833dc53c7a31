#pragma once

#include <memory>
#include <utility>

#include "mayfly/client.h"
#include "net/network.h"

namespace mayfly::detail {

/// Internal access to a Client for mayfly::testing, hidden from game code.
struct ClientAccess {
  /// A client that uses `network` in place of sockets.
  static Client make(const Schema& schema, ClientOptions options, std::unique_ptr<Network> network) {
    return {schema, std::move(options), std::move(network)};
  }
};

}  // namespace mayfly::detail
