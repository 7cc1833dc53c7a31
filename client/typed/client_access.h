#pragma once

#include <memory>
#include <utility>

#include "mayfly/client.h"
#include "net/network.h"

namespace mayfly::detail {

class ClientWorld;

/// Internal access to a Client for mayfly::testing and the C API, hidden from game code.
struct ClientAccess {
  /// A client that uses `network` in place of sockets.
  static Client make(const Schema& schema, ClientOptions options, std::unique_ptr<Network> network) {
    return {schema, std::move(options), std::move(network)};
  }

  static ClientWorld& client_world(Client& client);
  /// Null unless a capture drives the client.
  static FramePacer* pacer(Client& client);
  static const ClientOptions& options(const Client& client);
};

}  // namespace mayfly::detail
