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

  /// Starts connecting, and refuses only a bad URL, payload, token or file, or after stop(). Connected then appears on
  /// World::connection(), in the frame that brings the world, or the first part of a large one; or Disconnected does.
  /// The client must be disconnected, or about to be.
  Result<> connect();
  Result<> connect(std::string url, std::string join_payload = {});
  /// In place of ClientOptions::token, for each session that starts from now on. One that resumes needs none.
  /// It refuses what connect() would.
  Result<> set_token(std::string token);

  /// Sends what is pending and leaves: at once, or at the end of the frame that is running. The next frame has
  /// Disconnected, and removes every replicated entity.
  void disconnect();
  /// Hands over all that it has authority over, and then leaves. Keep stepping until it is disconnected.
  void drain();
  [[nodiscard]] ClientState state() const;
  /// Whether Synchronized has come on this connection.
  [[nodiscard]] bool synchronized() const;
  /// Null unless a capture is playing, and valid until that ends. Meanwhile connect(), disconnect() and drain() do
  /// nothing inside a frame, since the capture holds what came of those calls.
  [[nodiscard]] Replay* replay();
  /// It runs from the first call on, which costs four small messages a second each way.
  [[nodiscard]] const ServerClock& server_clock();

  /// Connects if need be, and steps until the connection has ended. That is a success if this client left, the
  /// server shut down or a replay came to its end.
  Result<> run();
  /// The same, but it returns as soon as `done` holds. That is asked between steps, where there are no reactive
  /// components. If the connection ends first, the error is Stopped after stop() or a signal.
  Result<> run_until(const std::function<bool()>& done);
  /// Makes run() disconnect and return; a worker first drains, unless it is stopped again. Any thread may call it.
  void stop();

  /// Sends a request, and steps until its response has come. It is for tools and lobbies: a system cannot wait, and
  /// uses World::request(). The client must be neither paused nor replaying. stop() or a signal disconnects it, and so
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
  void require_able_to_ask();
  void run_for_response(const std::function<bool()>& has_come);

  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace mayfly
