#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mayfly/common.h"
#include "mayfly/frame/peer.h"
#include "mayfly/server_options.h"
#include "mayfly/write_attempt.h"

namespace mayfly {

namespace detail {
struct ServerAccess;
}  // namespace detail

/// A dedicated server: a scene whose world is replicated to every client. Each of its frames is one tick.
class Server final : public Peer {
 public:
  explicit Server(const Schema& schema, ServerOptions options = {});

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

  Server(const Schema& schema, ServerOptions options, std::unique_ptr<detail::Network> network);

  void set_callers(std::uint32_t command, Rule rule);
  void set_validator(const detail::TypeKey& type, detail::Validator validator);

  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace mayfly
