#pragma once

#include <cstdint>

#include "mayfly/server.h"

namespace mayfly::detail {

class Acceptor;
class TickDriver;
class TickProcessor;
class Monitor;
class Network;
class Room;

/// How a server that is a room calls its host.
struct RoomHooks {
  /// Called when Server::room() has changed.
  std::function<void()> on_change{};
  /// As Room::Io::share_buffers.
  std::function<std::size_t(std::size_t)> share_buffers{};
};

/// Internal access to a Server for mayfly::testing and mayfly::hosting, hidden from game code.
struct ServerAccess {
  /// A server that uses `network` in place of sockets.
  static Server make(const Schema& schema, ServerOptions options, std::unique_ptr<Network> network);
  /// A server that does not listen, and that its caller steps.
  static std::unique_ptr<Server> make_room(const Schema& schema, ServerOptions options,
                                           std::unique_ptr<Network> network, const RoomHooks& hooks);
  /// Whether stop() has been called since the last call.
  static bool take_stop_request(Server& server);
  /// Call it before the first tick. The driver must outlive the server.
  static void set_driver(Server& server, TickDriver& driver);

  static Room& room(Server& server);
  static Acceptor& acceptor(Server& server);
  static TickProcessor& processor(Server& server);
  static Network& network(Server& server);
  static spdlog::logger& logger(Server& server);
  /// The monitor must outlive the server.
  static void watch(Server& server, Monitor& monitor);
};

}  // namespace mayfly::detail
