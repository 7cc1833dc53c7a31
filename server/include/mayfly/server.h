#pragma once

#include <spdlog/fwd.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mayfly/common.h"
#include "mayfly/frame/peer.h"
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

/// A client's write, before it is applied. Both values are as rounded as the wire has them.
template <Component T>
struct WriteAttempt {
  Entity entity;
  /// The writer's connection entity.
  Entity connection;
  const T& before;
  const T& after;
};

namespace detail {
struct ServerAccess;
using Validator = std::function<bool(Entity entity, Entity connection, const void* before, const void* after)>;
}  // namespace detail

/// A dedicated server: a scene whose world is replicated to every client. Each of its frames is one tick.
class Server final : public Peer {
 public:
  explicit Server(const Schema& schema, ServerOptions options = {});
  /// For Mayfly's own tools.
  Server(const Schema& schema, ServerOptions options, std::unique_ptr<detail::Network> network);
  ~Server() override;

  /// Starts letting clients in, unless it has already.
  Result<> listen();
  /// Where it listens, with the real port once it does.
  [[nodiscard]] const std::string& url() const;
  /// For the game's random numbers. A capture holds it, so that a re-run can draw the same ones.
  [[nodiscard]] std::uint64_t seed() const;
  /// Stops listening and says goodbye to every client: at once, or at the end of the frame that is running. The next
  /// frame has their Disconnected.
  void close();

  /// Turns new clients away with ServerShutDown and this message, which close() then gives the others too. Those that
  /// are in stay, and can still resume.
  void stop_admitting(const std::string& message);
  /// Whether it is listening, and stop_admitting() has not been called since it began to.
  [[nodiscard]] bool admitting() const;

  /// Reads the certificate, its key and the token keys again, for the clients that connect from now on. What is unfit
  /// stays as it was. The log has the outcome too.
  Result<> reload_keys();

  /// Listens, and steps until it is stopped or closed.
  Result<> run();
  /// Makes run() close the server and return. Any thread may call it.
  void stop();

  /// Has every client's write to `T` checked, in place of any earlier validator. One that is refused, or on which the
  /// validator throws, changes nothing, and its writer returns to the server's value. The validator runs before a
  /// frame's systems and must not change the world.
  template <Component T>
  void validate(std::function<bool(const WriteAttempt<T>&)> accepts) {
    set_validator(detail::type_key<T>, [accepts = std::move(accepts)](Entity entity, Entity connection,
                                                                      const void* before, const void* after) {
      return accepts({entity, connection, *static_cast<const T*>(before), *static_cast<const T*>(after)});
    });
  }

  /// Says who may send a command that has no target. By default anyone may send the game's own, and only workers the
  /// world commands.
  template <ServerCommand C>
  void set_callers(Rule rule) {
    set_callers(detail::Reflect<C>::command_id, std::move(rule));
  }

  // These take a client's connection entity, and do nothing if it has ended.

  /// Disconnects it with Kicked and this message: at once, or after the tick that is running has been sent.
  void kick(Entity connection, const std::string& message);

  /// Replaces its attributes, apart from "identity:<name>". What it sees and writes follows within the tick.
  void set_attributes(Entity connection, std::vector<std::string> attributes);
  /// Replaces the queries that it has apart from Interest components. Relative shapes follow `anchor`.
  /// From then on it sees only by its queries; one with no constraint matches everything.
  void set_interest(Entity connection, std::vector<InterestQuery> queries, Entity anchor = {});
  /// In place of ServerOptions::bytes_per_tick.
  void set_budget(Entity connection, std::size_t bytes_per_tick);

  [[nodiscard]] Scene& scene() override;
  void wait(Duration duration) override;
  [[nodiscard]] std::uint64_t server_tick() const override;
  [[nodiscard]] Traffic traffic() const override;
  [[nodiscard]] Capture& capture() override;

 private:
  friend detail::ServerAccess;

  void set_callers(std::uint32_t command, Rule rule);
  void set_validator(const detail::TypeKey& type, detail::Validator validator);

  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace mayfly
