#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>

#include "playback.h"
#include "recorded_client.h"
#include "recorded_server.h"

namespace mayfly::detail {

/// Any capture as a client's records. That of a client is as it is. That of a server is as an onlooker with no
/// authority would have had it, who sees either the whole world or what one recorded client saw.
class ClientPlayback {
 public:
  /// `client` is a name or a number; in a client's capture it picks among the connections. See Playback::connection().
  ClientPlayback(Playback& playback, std::string_view client, std::uint64_t tick = 0);
  /// `connection` is one of the playback's index, or null for the whole of a server's world.
  ClientPlayback(Playback& playback, const capture::Index::Connection* connection)
      : playback_(playback), connection_(connection) {}

  /// As the first constructor, but it also takes a client that was never let in. That can be read, and has no tick to
  /// seek.
  static ClientPlayback to_play(Playback& playback, std::string_view client, std::uint64_t tick = 0);

  /// Null for the whole of a server's world.
  [[nodiscard]] const capture::Index::Connection* connection() const { return connection_; }
  [[nodiscard]] TickRange ticks() const;

  /// Goes to just before the first tick.
  void rewind() { seek_tick(0); }
  /// Within ticks(), or just before.
  void seek_tick(std::uint64_t tick);
  /// The same, but it stops short of the tick in which a server dismissed the client, who was sent nothing of that.
  void look_at_tick(std::uint64_t tick);
  /// Call it after seeking the playback in another way.
  void catch_up();

  /// The client's state here. All that next() has made of a tick must have been taken.
  [[nodiscard]] std::unique_ptr<RecordedClient> state();

  [[nodiscard]] bool at_end();
  /// Null at the end. It is valid until the next call.
  const capture::Record* next();

  // For a server's capture; otherwise null.
  [[nodiscard]] RecordedServer* server();
  /// What the last records were made from, until the playback reads on.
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
