#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/core/lifetime.h"

namespace mayfly {

/// Who a peer is, as the server's authenticator decided.
struct Identity {
  std::string name{};
  /// The server adds "identity:<name>", so that an event can be addressed to one player.
  std::vector<std::string> attributes{};

  [[nodiscard]] bool has(std::string_view attribute) const;
  bool operator==(const Identity&) const = default;
};

/// A client with this attribute may call the world commands, and loses its authority if it stops stepping.
inline constexpr std::string_view worker_attribute = "worker";

/// These numbers are also the wire's, which never carries ReplayEnded.
enum class DisconnectReason : std::uint8_t {
  /// The socket closed with no goodbye.
  LinkLost = 0,
  ClientLeft = 1,
  ServerShutDown = 2,
  ConnectFailed = 3,
  /// Nothing was heard from the other end for the whole timeout.
  TimedOut = 4,
  /// For its token, or by the server's authenticator.
  Refused = 5,
  VersionMismatch = 6,
  SchemaMismatch = 7,
  ProtocolError = 8,
  /// A message, or the bytes waiting for a slow reader, passed a limit.
  LimitExceeded = 9,
  /// The same identity has connected again.
  Replaced = 10,
  /// The capture that this client was playing is over, or cannot be read any further.
  ReplayEnded = 11,
  /// By Server::kick().
  Kicked = 12,
  /// The link came back too late to resume. A client that is Connecting is on its way into a new session.
  SessionLost = 13,
  ServerFull = 14,
  /// The server has too many handshakes pending, or too many connections from this address. Try again later.
  Overloaded = 15,
};

std::string_view to_string(DisconnectReason reason);

/// With Connected in the same frame, it is the later of the two.
struct Disconnected {
  using lifetime = detail::Reactive;
  DisconnectReason reason{};
  /// For people, in its sender's words. If those had a control character other than a tab or a line break, they are
  /// escaped, so it is safe to print.
  std::string message{};
};

/// Bytes include framing and heartbeats, but not TCP/IP's own.
struct Traffic {
  std::uint64_t bytes_sent{};
  std::uint64_t bytes_received{};
};

}  // namespace mayfly
