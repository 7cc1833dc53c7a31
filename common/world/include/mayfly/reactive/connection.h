#pragma once

#include <string>

#include "mayfly/core/connection.h"

namespace mayfly {

/// The component of a connection entity. A client has one while it is connected, and the server has one per client.
struct Connection {
  Identity identity{};
  /// The payload that the client connected with. It is not validated, so do not trust it.
  std::string join_payload{};
  /// The remote address when the connection began.
  std::string address{};
  /// The link is down and the session is waiting to resume. If it does, everything sent meanwhile is delivered.
  bool reconnecting{};
  /// The client is connected to another server of this world, which alone shows its Connected and Disconnected.
  bool is_remote{};
};

/// On a server, marks an entity that another server of the same world owns.
struct ReadOnlyCopy {};

struct Connected {
  using lifetime = detail::Reactive;
  Identity identity{};
};

/// Appears on a client's connection entity once the whole initial state has arrived. A large world takes several ticks.
struct Synchronized {
  using lifetime = detail::Reactive;
};

}  // namespace mayfly
