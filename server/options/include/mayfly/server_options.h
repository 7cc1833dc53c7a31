#pragma once

#include <spdlog/fwd.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mayfly/capture/capture.h"
#include "mayfly/core/connection.h"
#include "mayfly/core/result.h"
#include "mayfly/core/rooms.h"
#include "mayfly/frame/loop.h"
#include "mayfly/limits.h"
#include "mayfly/transport/link_conditions.h"
#include "mayfly/transport/security.h"

namespace mayfly {

struct JoinRequest {
  std::string payload{};
  std::string address{};
  /// The identity in the client's token, if the server requires tokens. A client without a valid token is refused
  /// before this point.
  std::optional<Identity> identity{};
};

/// An authenticator for development on loopback. The payload is a name followed by attributes, separated by spaces, and
/// the client is granted them unchecked. A client with a token gets the token's identity instead.
Result<Identity> grant_what_is_asked(const JoinRequest& request);

/// What happens when a client connects with an identity that is already connected.
enum class SecondLogin : std::uint8_t {
  /// The first connection ends with Replaced, before the game is notified of the second.
  Replace,
  /// The second connection is refused, unless the first is reconnecting. A player whose client crashed may have to wait
  /// for the timeout.
  Refuse,
  Allow,
};

struct ServerOptions {
  /// One URL, or several separated by commas. Port 0 picks a free port, which Server::url() reports.
  std::string url{"tcp://127.0.0.1:7777"};
  LoopOptions loop = LoopOptions();  // With braces, GCC 12 gives false warnings where this struct is constructed.
  /// The value of Server::seed(). Random if unset.
  std::optional<std::uint64_t> seed{};
  /// The step that mayfly::Position is quantised to, in its own units. 0 is exact.
  double position_precision{0.01};

  /// For tls://, wss:// and quic://.
  TlsCredentials tls{};
  TokenPolicy tokens{};
  /// Returns a client's identity, or an error whose message is sent to the refused client. If this is null, the
  /// identity comes from the token, or without tokens every client is accepted. A client with no name is called
  /// "client-N", where N is random if the server has a store.
  std::function<Result<Identity>(const JoinRequest&)> authenticate{};
  SecondLogin second_login{SecondLogin::Replace};
  /// Lets the server listen beyond loopback without both encryption and tokens.
  bool allow_insecure{};
  WebSocketOptions websocket{};

  /// A link that is silent for this long is dead. From 500 ms to 24 hours.
  Duration timeout{std::chrono::seconds{10}};
  /// How long a client can resume its session after losing its link, from 0 to 24 hours. Workers cannot resume.
  Duration resume_grace{std::chrono::seconds{20}};
  /// A writer that has not acknowledged a handover within this time loses authority anyway.
  Duration handover_timeout{std::chrono::seconds{2}};
  /// A worker that has not stepped for this long loses its authority. At least 500 ms.
  Duration worker_timeout{std::chrono::seconds{2}};

  Limits limits{};
  /// Each client's bandwidth budget for additions and updates. 0 means unlimited.
  std::size_t bytes_per_tick{};
  /// The cell size of the spatial index, in Position's units. About half of a typical query's radius is best. Under a
  /// bandwidth budget, an entity at this distance gets half the priority.
  double interest_cell_size{50};
  /// Entities per second, shared by all clients that are joining or catching up. It bounds the time they add to a tick.
  std::size_t catch_up_rate{1'000'000};
  /// The number of threads that encode and send clients' ticks, including the game's thread: from 1 to 256. They run no
  /// game code, and the bytes sent do not depend on the number of threads.
  int send_threads{1};

  CaptureOptions capture{};
  /// If null, the server logs to standard error.
  std::shared_ptr<spdlog::logger> logger{};
  /// Whether run() returns on SIGINT and SIGTERM, and calls reload_keys() on SIGHUP.
  bool handle_signals{true};
  LinkConditions link_conditions{};
  /// The first value of Server::room(). A room host sets it for each room, and a test may.
  RoomInfo room{};
};

}  // namespace mayfly
