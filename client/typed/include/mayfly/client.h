#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mayfly/client_options.h"
#include "mayfly/common.h"
#include "mayfly/frame/peer.h"
#include "mayfly/frame/response_watch.h"
#include "mayfly/matchmaking.h"
#include "mayfly/replay.h"
#include "mayfly/server_clock.h"

namespace mayfly {

namespace detail {
struct ClientAccess;
}

enum class ClientState : std::uint8_t { Disconnected, Connecting, Connected, Reconnecting };

std::string_view to_string(ClientState state);

/// A game client: a scene whose world mirrors a server's.
///
/// From connect() on, a thread keeps the connection alive whenever the game is not stepping. It runs no game code.
class Client final : public Peer {
 public:
  explicit Client(const Schema& schema, ClientOptions options = {});

  ~Client() override;

  /// Starts connecting. It fails only for a bad URL, payload, token or file, or after stop(). The outcome appears on
  /// World::connection(): Connected, in the frame that brings the first of the world's state, or else Disconnected. The
  /// client must be disconnected or disconnecting.
  Result<> connect();
  Result<> connect(std::string url, std::string join_payload = {});
  /// Replaces ClientOptions::token for sessions that start from now on. Resuming a session needs no token. It fails for
  /// a token that connect() would reject.
  Result<> set_token(std::string token);

  /// Leaves the current room, if any, and starts connecting to another, as connect() does. It replaces
  /// ClientOptions::room, and the client's URL unless `url` is empty.
  Result<> join(RoomRequest room, std::string url = {});
  Result<> join(const Seat& seat) {
    return join({.name = seat.room.name, .code = seat.room.code, .ticket = seat.ticket});
  }
  /// The room as it was when this client joined it. Null unless the client is connected to a room host.
  [[nodiscard]] const RoomInfo* room() const;
  [[nodiscard]] Matchmaking& rooms();
  /// Blocks until the host has answered, or the request has timed out. It runs no frames.
  template <class T>
  Result<T> wait_for(const Pending<T>& pending) {
    wait_until([&pending] { return pending.ready(); });
    return pending.result();
  }

  /// Sends pending changes and disconnects: at once, or at the end of the current frame. The next frame has
  /// Disconnected, and removes every replicated entity.
  void disconnect();
  /// Hands over all of this client's authority, and then disconnects. Keep stepping until the state is Disconnected.
  void drain();
  [[nodiscard]] ClientState state() const;
  /// True once Synchronized has been received on this connection.
  [[nodiscard]] bool synchronized() const;
  /// Null unless a capture is playing, and valid until the replay ends. During a replay, connect(), disconnect() and
  /// drain() do nothing inside a frame, since the capture already holds their effects.
  [[nodiscard]] Replay* replay();
  /// The first call starts the clock, which then costs four small messages a second in each direction.
  [[nodiscard]] const ServerClock& server_clock();

  /// Connects if necessary, and steps until the connection ends. Succeeds if this client disconnected, the server shut
  /// down or a replay finished.
  Result<> run();
  /// Like run(), but returns as soon as `done` returns true. `done` is called between steps, so it sees no reactive
  /// components. It is an error if the connection ends first: Stopped, if the cause was stop() or a signal.
  Result<> run_until(const std::function<bool()>& done);
  /// Makes run() disconnect and return. A worker drains first, unless stop() is called again. Thread-safe.
  void stop();

  /// Sends a request, and steps until its response arrives. It is for tools and lobbies: systems cannot block, and must
  /// use World::request(). The client must not be paused or replaying. stop() or a signal disconnects the client, which
  /// ends the wait.
  template <ServerCommand C>
  CommandResponse<C> ask(detail::Payload<C> payload, Duration timeout = RequestOptions{}.timeout) {
    require_able_to_ask();
    return await<C>(world().request<C>(std::move(payload), {.timeout = timeout}));
  }

  template <Command C>
    requires(!ServerCommand<C>)
  CommandResponse<C> ask(EntityId target, detail::Payload<C> payload, Duration timeout = RequestOptions{}.timeout) {
    require_able_to_ask();
    return await<C>(world().request<C>(target, std::move(payload), {.timeout = timeout}));
  }

  [[nodiscard]] Scene& scene() override;
  void wait(Duration duration) override;
  [[nodiscard]] std::uint64_t server_tick() const override;
  [[nodiscard]] Traffic traffic() const override;
  [[nodiscard]] Capture& capture() override;

 private:
  friend detail::ClientAccess;

  Client(const Schema& schema, ClientOptions options, std::unique_ptr<detail::Network> network);

  template <Command C>
  CommandResponse<C> await(RequestId id) {
    detail::ResponseWatch<C> watch(scene(), id);
    run_for_response([&watch] { return watch.response.has_value(); });
    return std::move(*watch.response);
  }
  void wait_until(const std::function<bool()>& is_ready);
  void require_able_to_ask();
  void run_for_response(const std::function<bool()>& has_come);

  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace mayfly
