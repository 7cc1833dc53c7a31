#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/core/lifetime.h"

namespace mayfly {

/// A peer's identity, as decided by the server's authenticator.
struct Identity {
  std::string name{};
  /// The server adds "identity:<name>", so that an event can be addressed to one player.
  std::vector<std::string> attributes{};

  [[nodiscard]] bool has(std::string_view attribute) const;
  bool operator==(const Identity&) const = default;
};

/// A client with this attribute may call the world commands, and loses its authority if it stops stepping.
inline constexpr std::string_view worker_attribute = "worker";

/// These values are also sent on the wire, except for ReplayEnded.
enum class DisconnectReason : std::uint8_t {
  /// The socket closed without a Goodbye message.
  LinkLost = 0,
  ClientLeft = 1,
  ServerShutDown = 2,
  ConnectFailed = 3,
  /// Nothing was received from the other end for the whole timeout.
  TimedOut = 4,
  /// The token was invalid, or the server's authenticator rejected the client.
  Refused = 5,
  VersionMismatch = 6,
  SchemaMismatch = 7,
  ProtocolError = 8,
  /// A limit was exceeded, such as the size of a message or the bytes queued for a slow reader.
  LimitExceeded = 9,
  /// The same identity has connected again.
  Replaced = 10,
  /// The capture that this client was playing is over, or cannot be read any further.
  ReplayEnded = 11,
  /// By Server::kick().
  Kicked = 12,
  /// The client reconnected too late to resume. If its state is Connecting, it is already joining a new session.
  SessionLost = 13,
  /// The server, or the room, has no place left.
  ServerFull = 14,
  /// The server has too many handshakes pending, or too many connections from this address. Try again later.
  Overloaded = 15,
  /// No room has that name or code, none matches, or the reservation has expired.
  NoSuchRoom = 16,
  /// The room's game code threw or hung, or another server has taken over its entities.
  RoomFailed = 17,
  /// A service that the host needs is down, or the room's host does not answer. Try again later.
  Unavailable = 18,
};

std::string_view to_string(DisconnectReason reason);

/// If Connected appears in the same frame, Connected happened first.
struct Disconnected {
  using lifetime = detail::Reactive;
  DisconnectReason reason{};
  /// Human-readable text from the side that disconnected. It is safe to print: text with control characters other than
  /// tabs and line breaks is escaped.
  std::string message{};
};

/// Includes framing and heartbeats, but not TCP/IP headers.
struct Traffic {
  std::uint64_t bytes_sent{};
  std::uint64_t bytes_received{};
};

}  // namespace mayfly
