#pragma once

#include <cstdint>

#include "mayfly/capture.pb.h"
#include "mayfly/server.h"
#include "world/frame_hooks.h"

namespace mayfly::detail {

class Acceptor;
class Room;
class Monitor;
class Network;

/// Stands in for a server's clients and its loop, in a re-run.
class TickDriver : public FramePacer {
 public:
  /// Gives the hub the input of the tick that is about to begin, and returns its dt.
  virtual Seconds feed(Room& room) = 0;
  virtual void before_sending() = 0;
  virtual void observe(const capture::ServerTick& tick) = 0;
};

/// What mayfly::testing and mayfly::hosting need of a Server, and game code must not have.
struct ServerAccess {
  /// Whether a client should see an entity or, if `component` is not 0, that part of it.
  static bool shows(Server& server, Entity connection, std::uint64_t entity, std::uint32_t component);
  /// Call it before the first tick. The director must outlive the server.
  static void set_driver(Server& server, TickDriver& driver);

  static Acceptor& acceptor(Server& server);
  static Room& room(Server& server);
  static Network& network(Server& server);
  static spdlog::logger& logger(Server& server);
  /// The monitor must outlive the server.
  static void watch(Server& server, Monitor& monitor);
};

}  // namespace mayfly::detail
