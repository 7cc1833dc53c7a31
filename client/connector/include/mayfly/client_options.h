#pragma once

#include <spdlog/fwd.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "mayfly/capture/capture.h"
#include "mayfly/core/rooms.h"
#include "mayfly/frame/loop.h"
#include "mayfly/transport/link_conditions.h"
#include "mayfly/transport/security.h"

namespace mayfly {

struct ClientOptions {
  /// The server's URL, a comma-separated list of URLs to try in order, or replay://FILE to play a capture.
  std::string url{"tcp://127.0.0.1:7777"};
  /// Any bytes, up to 60 KiB, for the server's authenticator and systems.
  std::string join_payload{};
  LoopOptions loop{};

  /// A JSON Web Token from the game's backend, of up to 16 KiB. It is never logged or captured.
  std::string token{};
  /// For tls://, wss:// and quic://.
  TlsTrust trust{};
  /// Allows tcp:// to another machine even when `token` or `trust` is set.
  bool allow_insecure{};

  /// The link times out after this much silence, or if its handshake takes this long. From 500 ms to 24 hours.
  Duration timeout{std::chrono::seconds{10}};
  /// How long to keep trying to resume the session after the link is lost. From 0 to 24 hours.
  Duration reconnect_for{std::chrono::seconds{30}};

  /// The largest tick that this client accepts. At most 1 GiB.
  std::size_t max_message_bytes{std::size_t{256} << 20U};
  /// While the game is not stepping, the client stops reading once this much input is buffered.
  std::size_t max_unread_bytes{std::size_t{16} << 20U};
  /// The client disconnects if this much of what it has sent is unacknowledged.
  std::size_t max_unacknowledged_bytes{std::size_t{16} << 20U};
  /// The client disconnects if one tick's lists and maps have more entries than this in total.
  std::size_t max_list_entries{std::size_t{1} << 22U};
  /// The client disconnects if the world would take more memory than this. It covers the replica of the server's rows,
  /// the game's components, and one frame's reactive components.
  std::size_t max_world_bytes{std::size_t{2} << 30U};

  CaptureOptions capture{};
  /// When playing a server's capture, the name or number of the client whose view to show. Empty shows the whole world.
  std::string replay_as{};
  /// Null logs to standard error.
  std::shared_ptr<spdlog::logger> logger{};
  /// Whether run() returns on SIGINT and SIGTERM.
  bool handle_signals{true};
  LinkConditions link_conditions{};

  /// The room to join, if the server is a room host.
  std::optional<RoomRequest> room{};
};

}  // namespace mayfly
