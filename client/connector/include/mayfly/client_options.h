#pragma once

#include <spdlog/fwd.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>

#include "mayfly/capture/capture.h"
#include "mayfly/frame/loop.h"
#include "mayfly/transport/link_conditions.h"
#include "mayfly/transport/security.h"

namespace mayfly {

struct ClientOptions {
  /// A server, several URLs of it to try in turn with commas between them, or replay://FILE to play a capture.
  std::string url{"tcp://127.0.0.1:7777"};
  /// Any bytes, up to 60 KiB, for the server's authenticator and systems.
  std::string join_payload{};
  LoopOptions loop{};

  /// A JSON Web Token from the game's backend, of up to 16 KiB. It is in no log and no capture.
  std::string token{};
  /// For tls:// and quic://.
  TlsTrust trust{};
  /// Lets a client that has a token or a trust connect over tcp:// to another machine.
  bool allow_insecure{};

  /// A link that is silent for this long is dead, as is one whose handshake is this slow. From 500 ms to 24 hours.
  Duration timeout{std::chrono::seconds{10}};
  /// How long it tries to get its session back when the link dies. From 0 to 24 hours.
  Duration reconnect_for{std::chrono::seconds{30}};

  /// The largest tick that this client accepts. At most 1 GiB.
  std::size_t max_message_bytes{std::size_t{256} << 20U};
  /// While the game is not stepping, the client stops reading at this much.
  std::size_t max_unread_bytes{std::size_t{16} << 20U};
  /// The client disconnects if the server falls this far behind on what it has sent.
  std::size_t max_unacknowledged_bytes{std::size_t{16} << 20U};
  /// Of all the lists and maps in one tick together. The client disconnects if there are more.
  std::size_t max_list_entries{std::size_t{1} << 22U};
  /// The same if the world would take more memory: its copy of the server's rows, the game's values, and the reactive
  /// components of one frame.
  std::size_t max_world_bytes{std::size_t{2} << 30U};

  CaptureOptions capture{};
  /// The name or number of the client through whose eyes a server's capture is played. Empty shows the whole world.
  std::string replay_as{};
  /// Standard error, when null.
  std::shared_ptr<spdlog::logger> logger{};
  /// Whether run() returns on SIGINT and SIGTERM.
  bool handle_signals{true};
  LinkConditions link_conditions{};
};

}  // namespace mayfly
