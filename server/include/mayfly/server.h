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

namespace mayfly {

struct JoinRequest {
  std::string payload{};
  std::string address{};
};

/// An authenticator for development on loopback. The payload is words: a name, and then any attributes, which the
/// client simply gets.
Result<Identity> grant_what_is_asked(const JoinRequest& request);

/// What happens when an identity that is connected connects again.
enum class SecondLogin : std::uint8_t {
  /// The first connection ends with Replaced, before the game hears of the second.
  Replace,
  /// The second is refused. After a crash, a player waits until the first has timed out.
  Refuse,
  Allow,
};

struct ServerOptions {
  /// Port 0 takes any free port; Server::url() says which.
  std::string url{"tcp://127.0.0.1:7777"};
  LoopOptions loop{};
  /// Of mayfly::Position, in its units; 0 is exact.
  double position_precision{0.01};
  /// Says who a client is, or refuses it with a message that it is shown. Without one, all are let in. A client
  /// that is given no name is called "client-N".
  std::function<Result<Identity>(const JoinRequest&)> authenticate{};
  /// Silence for this long ends a connection, as does a handshake this slow. From 500 ms to 24 hours.
  Duration timeout{std::chrono::seconds{10}};
  /// A holder that has not acknowledged a handover by then loses authority anyway.
  Duration handover_timeout{std::chrono::seconds{2}};
  /// A client that sends a larger frame is disconnected. It also bounds each client's unread input.
  std::size_t max_message_bytes{std::size_t{4} << 20U};
  /// A client that falls behind has its updates merged. It is disconnected once this much of what cannot be merged,
  /// such as events, is waiting for it.
  std::size_t max_queued_bytes{std::size_t{16} << 20U};
  /// A client's requests beyond this many unanswered ones are answered Overloaded.
  std::size_t max_pending_requests{1024};
  /// Whether run() returns on SIGINT and SIGTERM.
  bool handle_signals{true};
  /// Standard error, when null.
  std::shared_ptr<spdlog::logger> logger{};
  SecondLogin second_login{SecondLogin::Replace};
  /// A worker that has not stepped for this long loses its authority. At least 500 ms.
  Duration worker_timeout{std::chrono::seconds{2}};
  /// Each client's budget for additions and updates; 0 is none.
  std::size_t bytes_per_tick{};
  /// Of the spatial index, in Position's units; about half of a usual query's radius is best. Under a budget, an
  /// entity this far away counts for half.
  double interest_cell_size{50};
  /// Entities a second, shared by all clients that are joining or catching up. It bounds what they add to a tick.
  std::size_t catch_up_rate{1'000'000};
  CaptureOptions capture{};
  /// What Server::seed() gives; random when it is not set.
  std::optional<std::uint64_t> seed{};
  /// How many threads, the game's included, gather and write clients' ticks: from 1 to 256. They run no game code, and
  /// each client gets the same bytes whatever their number.
  int send_threads{1};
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
  /// For mayfly::testing.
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

  /// Replaces its attributes, apart from "identity:<name>". What it sees and writes follows within the tick.
  void set_attributes(Entity connection, std::vector<std::string> attributes);
  /// Replaces the queries that it has apart from Interest components. Relative shapes follow `anchor`.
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
