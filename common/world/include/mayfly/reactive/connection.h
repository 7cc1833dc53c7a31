#pragma once

#include <string>

#include "mayfly/core/connection.h"

namespace mayfly {

/// On a connection entity: a client's own while it is connected, and on the server one for each client.
struct Connection {
  Identity identity{};
  /// What the client gave to connect with. It is the client's claim, and unchecked.
  std::string join_payload{};
  /// Of the other end, when the connection began.
  std::string address{};
  /// The link is down, and the session is waiting for it. Whatever either side sends meanwhile arrives if it resumes.
  bool reconnecting{};
};

struct Connected {
  using lifetime = detail::Reactive;
  Identity identity{};
};

/// On a client's connection entity, once it has all that it could see on joining. A large world takes several ticks.
struct Synchronized {
  using lifetime = detail::Reactive;
};

}  // namespace mayfly
