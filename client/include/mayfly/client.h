#pragma once

#include <spdlog/fwd.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "mayfly/common.h"
#include "mayfly/frame/peer.h"
#include "mayfly/replay.h"

namespace mayfly {

struct ClientOptions {
  /// A server, or replay://FILE to play a capture.
  std::string url{"tcp://127.0.0.1:7777"};
  /// Any bytes, up to 60 KiB, for the server's authenticator and systems.
  std::string join_payload{};
  LoopOptions loop{};
  /// Silence for this long ends the connection. From 500 ms to 24 hours.
  Duration timeout{std::chrono::seconds{10}};
  /// The largest tick that this client accepts.
  std::size_t max_message_bytes{std::size_t{256} << 20U};
  /// While the game is not stepping, the client stops reading at this much.
  std::size_t max_unread_bytes{std::size_t{16} << 20U};
  /// The client disconnects if the server falls this far behind on what it has sent.
  std::size_t max_unacknowledged_bytes{std::size_t{16} << 20U};
  /// Whether run() returns on SIGINT and SIGTERM.
  bool handle_signals{true};
  /// Standard error, when null.
  std::shared_ptr<spdlog::logger> logger{};
  CaptureOptions capture{};
  /// The name or number of the client through whose eyes a server's capture is played. Empty shows the whole world.
  std::string replay_as{};
};

enum class ClientState : std::uint8_t { Disconnected, Connecting, Connected };

/// A game client: a scene whose world mirrors a server's.
///
/// From connect() on, a thread keeps the connection alive whenever the game is not stepping. It runs no game code.
class Client final : public Peer {
 public:
  explicit Client(const Schema& schema, ClientOptions options = {});
  /// For mayfly::testing.
  Client(const Schema& schema, ClientOptions options, std::unique_ptr<detail::Network> network);
  ~Client() override;

  /// Starts connecting, and refuses only a bad URL, payload or file, or after stop(). Connected then appears on
  /// World::connection(), in the frame that brings the world, or the first part of a large one; or Disconnected does.
  /// The client must be disconnected, or about to be.
  Result<> connect();
  Result<> connect(std::string url, std::string join_payload = {});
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

  /// Connects if need be, and steps until the connection has ended. That is a success if this client left, the
  /// server shut down or a replay came to its end.
  Result<> run();
  /// Makes run() disconnect and return; a worker first drains, unless it is stopped again. Any thread may call it.
  void stop();

  [[nodiscard]] Scene& scene() override;
  void wait(Duration duration) override;
  [[nodiscard]] std::uint64_t server_tick() const override;
  [[nodiscard]] Traffic traffic() const override;
  [[nodiscard]] Capture& capture() override;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace mayfly
