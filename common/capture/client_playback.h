#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "playback.h"
#include "recorded_client.h"
#include "recorded_server.h"

namespace mayfly::detail {

/// Follows the name of a server's capture of format 1.
inline constexpr std::string_view lacks_sent_values =
    "has format 1, which did not record the values that each client was sent: a client's view shows the server's "
    "values, even where a budget, a rate cap or a slow link delayed them";

/// Reads any capture as a client's records. A client's capture is passed through. A server's is converted to what a
/// spectator with no authority would have received: either the whole world, or one recorded client's view.
class ClientPlayback {
 public:
  /// `client` is a name or a number; in a client's capture it picks among the connections. See Playback::connection().
  ClientPlayback(Playback& playback, std::string_view client, std::uint64_t tick = 0);
  /// `connection` is one of the playback's index, or null for the whole of a server's world.
  ClientPlayback(Playback& playback, const capture::Index::Connection* connection)
      : playback_(playback), connection_(connection) {}

  /// Like the first constructor, but also accepts the capture of a client that never connected. Such a capture can be
  /// read, but has no ticks to seek to.
  static ClientPlayback to_play(Playback& playback, std::string_view client, std::uint64_t tick = 0);

  /// Null for the whole of a server's world.
  [[nodiscard]] const capture::Index::Connection* connection() const { return connection_; }
  [[nodiscard]] TickRange ticks() const;

  /// Goes to just before the first tick.
  void rewind() { seek_tick(0); }
  /// Clamps `tick` to ticks(), or to just before the first.
  void seek_tick(std::uint64_t tick);
  /// Like seek_tick(), but stops before the tick in which the server removed the client, which the client never
  /// received.
  void look_at_tick(std::uint64_t tick);
  /// Call it after seeking the playback in another way.
  void catch_up();

  /// The client's state at this position. All of the current tick's records must have been read with next().
  [[nodiscard]] std::unique_ptr<RecordedClient> state();

  /// Says how the state at this position may differ from what the client was sent. Empty if it cannot.
  [[nodiscard]] std::string warning();

  [[nodiscard]] bool at_end();
  /// Returns null at the end. The result is valid until the next call.
  const capture::Record* next();

  // For a server's capture; otherwise null.
  [[nodiscard]] RecordedServer* server();
  /// The ServerTick that the last records were converted from. Valid until the playback reads on.
  [[nodiscard]] const capture::ServerTick* server_tick() const { return server_tick_; }

 private:
  [[nodiscard]] bool has_client_left();
  [[nodiscard]] capture::Joined as_spectator(const capture::Joined& as) const;
  void translate(const capture::ServerTick& tick);
  void translate_for_client(const capture::ServerTick& tick);
  void add_received(std::uint64_t number, const std::string& tick);

  Playback& playback_;
  const capture::Index::Connection* connection_ = nullptr;
  const capture::ServerTick* server_tick_ = nullptr;
  std::deque<capture::Record> made_;
  capture::Record current_;
};

}  // namespace mayfly::detail
