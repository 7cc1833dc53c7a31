#pragma once

#include <spdlog/fwd.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "mayfly/common.h"
#include "mayfly/frame/peer.h"

namespace mayfly {

struct JoinRequest {
  std::string payload{};
  std::string address{};
};

struct ServerOptions {
  /// Port 0 takes any free port; Server::url() says which.
  std::string url{"tcp://127.0.0.1:7777"};
  LoopOptions loop{};
  /// Of mayfly::Position, in its units; 0 is exact.
  double position_precision{0.01};
  /// Says who a client is, or refuses it with a message that it is shown. Without one, all are let in as "client-N".
  std::function<Result<Identity>(const JoinRequest&)> authenticate{};
  /// Silence for this long ends a connection, as does a handshake this slow. From 500 ms to 24 hours.
  Duration timeout{std::chrono::seconds{10}};
  /// A holder that has not acknowledged a handover by then loses authority anyway.
  Duration handover_timeout{std::chrono::seconds{2}};
  /// A client that sends a larger frame is disconnected. It also bounds each client's unread input.
  std::size_t max_message_bytes{std::size_t{4} << 20U};
  /// A client with more than this waiting to be sent to it, its first tick aside, is disconnected.
  std::size_t max_queued_bytes{std::size_t{16} << 20U};
  /// A client's requests beyond this many unanswered ones are answered Overloaded.
  std::size_t max_pending_requests{1024};
  /// Whether run() returns on SIGINT and SIGTERM.
  bool handle_signals{true};
  /// Standard error, when null.
  std::shared_ptr<spdlog::logger> logger{};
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
using Validator = std::function<bool(Entity entity, Entity connection, const void* before, const void* after)>;
}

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

  [[nodiscard]] Scene& scene() override;
  void wait(Duration duration) override;
  [[nodiscard]] std::uint64_t server_tick() const override;
  [[nodiscard]] Traffic traffic() const override;

 private:
  void set_validator(const detail::TypeKey& type, detail::Validator validator);

  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace mayfly
