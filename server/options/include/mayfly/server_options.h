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
#include "mayfly/frame/loop.h"
#include "mayfly/limits.h"
#include "mayfly/transport/link_conditions.h"
#include "mayfly/transport/security.h"

namespace mayfly {

struct JoinRequest {
  std::string payload{};
  std::string address{};
  /// Whom its token names, if the server takes tokens. A client with no valid one never gets this far.
  std::optional<Identity> identity{};
};

/// An authenticator for development on loopback. The payload is words: a name, and then any attributes, which the
/// client simply gets, unless it has a token.
Result<Identity> grant_what_is_asked(const JoinRequest& request);

/// What happens when an identity that is connected connects again.
enum class SecondLogin : std::uint8_t {
  /// The first connection ends with Replaced, before the game hears of the second.
  Replace,
  /// The second is refused, unless the first is reconnecting. After a crash, a player may have to wait for its timeout.
  Refuse,
  Allow,
};

struct ServerOptions {
  /// One, or several with commas between them. Port 0 takes any free port; Server::url() says which.
  std::string url{"tcp://127.0.0.1:7777"};
  LoopOptions loop{};
  /// What Server::seed() gives; random when it is not set.
  std::optional<std::uint64_t> seed{};
  /// Of mayfly::Position, in its units; 0 is exact.
  double position_precision{0.01};

  /// For tls:// and quic://.
  TlsCredentials tls{};
  TokenPolicy tokens{};
  /// Says who a client is, or refuses it with a message that it is shown. Without one, that is up to its
  /// token, or else all are let in. A client that is given no name is called "client-N", where N is random
  /// if the server has a store.
  std::function<Result<Identity>(const JoinRequest&)> authenticate{};
  SecondLogin second_login{SecondLogin::Replace};
  /// Lets the server listen beyond loopback without both encryption and tokens.
  bool allow_insecure{};

  /// A link that is silent for this long is dead. From 500 ms to 24 hours.
  Duration timeout{std::chrono::seconds{10}};
  /// How long a client whose link is dead keeps its session; a worker keeps none. From 0 to 24 hours.
  Duration resume_grace{std::chrono::seconds{20}};
  /// A holder that has not acknowledged a handover by then loses authority anyway.
  Duration handover_timeout{std::chrono::seconds{2}};
  /// A worker that has not stepped for this long loses its authority. At least 500 ms.
  Duration worker_timeout{std::chrono::seconds{2}};

  Limits limits{};
  /// Each client's budget for additions and updates; 0 is none.
  std::size_t bytes_per_tick{};
  /// Of the spatial index, in Position's units; about half of a usual query's radius is best. Under a budget, an
  /// entity this far away counts for half.
  double interest_cell_size{50};
  /// Entities a second, shared by all clients that are joining or catching up. It bounds what they add to a tick.
  std::size_t catch_up_rate{1'000'000};
  /// How many threads, the game's included, gather and write clients' ticks: from 1 to 256. They run no game code, and
  /// each client gets the same bytes whatever their number.
  int send_threads{1};

  CaptureOptions capture{};
  /// Standard error, when null.
  std::shared_ptr<spdlog::logger> logger{};
  /// Whether run() returns on SIGINT and SIGTERM, and calls reload_keys() on SIGHUP.
  bool handle_signals{true};
  LinkConditions link_conditions{};
};

}  // namespace mayfly
