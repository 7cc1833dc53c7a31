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
#include "mayfly/link_stats.h"
#include "mayfly/server_options.h"
#include "mayfly/write_attempt.h"

namespace mayfly {

namespace detail {
struct RoomHooks;
struct ServerAccess;
}  // namespace detail

/// A dedicated server: a scene whose world is replicated to every client. Each of its frames is one tick.
class Server final : public Peer {
 public:
  explicit Server(const Schema& schema, ServerOptions options = {});

  ~Server() override;

  /// Starts accepting clients. Does nothing if the server is already listening.
  Result<> listen();
  /// The server's URL. After listen(), it has the actual port.
  [[nodiscard]] const std::string& url() const;
  /// The seed for the game's random numbers. Captures record it, so that a re-run gets the same numbers.
  [[nodiscard]] std::uint64_t seed() const;
  /// False on a server that has joined a world which others were running. Spawn the world's first entities only if it
  /// is true.
  [[nodiscard]] bool starts_world() const;
  /// Stops listening and disconnects every client: at once, or at the end of the current frame. Their Disconnected
  /// appears in the next frame.
  void close();

  /// Refuses new clients with ServerShutDown and this message, which a later close() also sends. Connected clients
  /// stay, and can still resume.
  void stop_admitting(const std::string& message);
  /// True if the server is listening, and stop_admitting() has not been called since listen().
  [[nodiscard]] bool admitting() const;

  /// This server as a room of a room host. `taken` and `spectators` are 0: count the connection entities instead.
  [[nodiscard]] const RoomInfo& room() const;
  /// A locked room gives out no more seats. Those who have a seat or a reservation can still come.
  void set_room_locked(bool is_locked);
  /// Throws UsageError beyond the limits on a room's properties.
  void set_room_property(const std::string& key, RoomValue value);

  /// Reloads the certificate, its key and the token keys, for clients that connect from now on. If either the
  /// certificate or the token keys fail to load, the old ones stay in use. The outcome is also logged.
  Result<> reload_keys();

  /// Listens, and steps until it is stopped or closed.
  Result<> run();
  /// Makes run() close the server and return. Thread-safe.
  void stop();

  /// Sets the validator for clients' writes to `T`, replacing any earlier one. If it returns false or throws, the write
  /// is discarded, and the client reverts to the server's value. It runs before a frame's systems, and must not change
  /// the world.
  template <Component T>
  void validate(std::function<bool(const WriteAttempt<T>&)> accepts) {
    set_validator(detail::type_key<T>, [accepts = std::move(accepts)](Entity entity, Entity connection,
                                                                      const void* before, const void* after) {
      return accepts({entity, connection, *static_cast<const T*>(before), *static_cast<const T*>(after)});
    });
  }

  /// Sets who may send a server command. By default anyone may send the game's own commands, and only workers may send
  /// the world commands.
  template <ServerCommand C>
  void set_callers(Rule rule) {
    set_callers(detail::Reflect<C>::command_id, std::move(rule));
  }

  // These take a client's connection entity, and do nothing if the connection has ended.

  /// Disconnects the client with Kicked and this message: at once, or after the current tick has been sent.
  void kick(Entity connection, const std::string& message);

  /// Replaces the client's attributes, except "identity:<name>". Its view and its authority are updated in the same
  /// tick.
  void set_attributes(Entity connection, std::vector<std::string> attributes);
  /// Replaces the client's interest queries, except those from Interest components. Relative shapes follow `anchor`.
  /// From then on the client's view is filtered by its queries. A query with no constraint matches everything.
  /// For the server's own connection, they say what else it keeps copies of in a world that servers share.
  void set_interest(Entity connection, std::vector<InterestQuery> queries, Entity anchor = {});
  /// Overrides ServerOptions::bytes_per_tick for this client.
  void set_budget(Entity connection, std::size_t bytes_per_tick);
  /// The first call starts measuring every link, which then costs four small messages a second in each direction.
  [[nodiscard]] LinkStats link_stats(Entity connection);

  [[nodiscard]] Scene& scene() override;
  void wait(Duration duration) override;
  [[nodiscard]] std::uint64_t server_tick() const override;
  [[nodiscard]] Traffic traffic() const override;
  [[nodiscard]] Capture& capture() override;

 private:
  friend detail::ServerAccess;

  Server(const Schema& schema, ServerOptions options, std::unique_ptr<detail::Network> network,
         const detail::RoomHooks* hooks);

  void set_callers(std::uint32_t command, Rule rule);
  void set_validator(const detail::TypeKey& type, detail::Validator validator);

  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace mayfly
