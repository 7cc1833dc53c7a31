#pragma once

#include <cstdint>

#include "mayfly/server.h"

namespace mayfly::detail {

class Acceptor;
class TickDriver;
class TickProcessor;
class Monitor;
class Network;

/// Internal access to a Server for mayfly::testing and mayfly::hosting, hidden from game code.
struct ServerAccess {
  /// A server that uses `network` in place of sockets.
  static Server make(const Schema& schema, ServerOptions options, std::unique_ptr<Network> network);
  /// Call it before the first tick. The driver must outlive the server.
  static void set_driver(Server& server, TickDriver& driver);

  static Acceptor& acceptor(Server& server);
  static TickProcessor& processor(Server& server);
  static Network& network(Server& server);
  static spdlog::logger& logger(Server& server);
  /// The monitor must outlive the server.
  static void watch(Server& server, Monitor& monitor);
};

}  // namespace mayfly::detail
