#pragma once

#include <memory>
#include <utility>

#include "mayfly/client.h"
#include "net/network.h"

namespace mayfly::detail {

/// What mayfly::testing needs of a Client, and game code must not have.
struct ClientAccess {
  /// A client that uses `network` in place of sockets.
  static Client make(const Schema& schema, ClientOptions options, std::unique_ptr<Network> network) {
    return {schema, std::move(options), std::move(network)};
  }
};

}  // namespace mayfly::detail
