#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "back_off.h"
#include "destination.h"
#include "handshake.h"
#include "mayfly/client_options.h"

namespace mayfly::detail {

/// A client's connection, up to where ticks are given meaning. It is all that the keeper thread touches: the keeper
/// shakes hands, sends heartbeats, buffers input and reconnects while the game is busy with something else.
class Connector {
 public:
  enum class Wish : std::uint8_t { Ticks, TicksAndDatagrams, Records };

  Connector(std::unique_ptr<Network> network, std::shared_ptr<const SchemaModel> model)
      : network_(std::move(network)), model_(std::move(model)) {}

  /// Hold this around everything below.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() const { return std::unique_lock(mutex_); }

  void dial(Destination destination, const ClientOptions& options, Wish wish = Wish::Ticks);
  void set_token(std::string token) { options_.token = std::move(token); }
  /// Null between connections.
  [[nodiscard]] const Destination* destination() const { return stream() != nullptr ? &*destination_ : nullptr; }
  void hang_up();
  /// Drops a stream that has ended. If the server has begun a new session in its place, that is the stream from now on.
  void move_on();

  /// Does the I/O that is ready, and whatever is due.
  void pump();

  [[nodiscard]] Network& network() const { return *network_; }
  /// Null between connections.
  [[nodiscard]] MessageStream* stream() const { return current_.stream.get(); }
  /// Set once the handshake is over. From then on, the stream's messages are the caller's.
  [[nodiscard]] const std::optional<Admission>& admission() const { return current_.admission; }

 private:
  struct Call {
    std::unique_ptr<MessageStream> stream;
    TimePoint deadline{};
    std::optional<Admission> admission{};
    // For going on to the destination's next URL.
    wire::Hello hello{};
    Duration patience{};
    std::size_t url_index = 0;
    TimePoint give_way_at{};
  };

  [[nodiscard]] wire::Hello hello() const;
  [[nodiscard]] Call call(const wire::Hello& hello, Duration patience, std::size_t url_index = 0) const;
  /// Null until the server has answered.
  std::optional<WireMessage> await_answer(Call& call, TimePoint now) const;
  void admit(Call& call, const WireMessage& welcome) const;
  void reconnect(TimePoint now);
  void start_attempt();
  void handle_resumed(const WireMessage& message, TimePoint now);

  /// Recursive because the game's logger and destructors run under it.
  mutable std::recursive_mutex mutex_;
  std::unique_ptr<Network> network_;
  std::shared_ptr<const SchemaModel> model_;
  std::optional<Destination> destination_;
  ClientOptions options_;
  Wish wish_{};
  Call current_;
  /// To resume the current one. If it has an admission, that session was lost and this is the next.
  Call attempt_;
  std::uint64_t attempt_count_ = 0;
  BackOff back_off_;
  /// Last, so that it stops first.
  Registration keeper_;
};

}  // namespace mayfly::detail
