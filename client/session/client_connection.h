#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "back_off.h"
#include "handshake.h"
#include "mayfly/core/clock.h"
#include "session_options.h"

namespace mayfly::detail {

/// The connection layer of a client: the handshake, fallback to other URLs, redirects, heartbeats and resuming.
///
/// It never touches the replica, so another thread may call update() under a lock while the game reads the replica.
class ClientConnection {
 public:
  /// `own_model` is the schema that the server's must be compatible with.
  ClientConnection(const Clock& clock, std::shared_ptr<const SchemaModel> own_model, const SessionOptions& options)
      : clock_(clock), own_model_(std::move(own_model)), options_(options) {}

  /// Closes any earlier connection first.
  void open(const Transport& transport, Credentials credentials);
  /// Applies to sessions that start from now on.
  void set_token(std::string token) { credentials_.token = std::move(token); }
  /// Applies to handshakes that finish from now on.
  void set_own_model(std::shared_ptr<const SchemaModel> own_model) { own_model_ = std::move(own_model); }
  /// Tells the server that this client has left, and drops the stream.
  void close();
  /// Drops a stream that has ended. If the server has started a new session instead of resuming, switches to that
  /// session.
  void drop_ended_stream();

  /// Processes handshake input and timers. Call it several times a second.
  void update();

  /// Null between connections.
  [[nodiscard]] MessageStream* stream() const { return current_.stream.get(); }
  /// Set once the handshake is complete. From then on the caller reads the stream's messages.
  [[nodiscard]] const std::optional<Admission>& admission() const { return current_.admission; }
  /// The answer to a room request that is not a join.
  [[nodiscard]] const std::optional<wire::RoomReply>& room_reply() const { return current_.room_reply; }

 private:
  /// A stream, and the state of its handshake.
  struct Attempt {
    std::unique_ptr<MessageStream> stream;
    TimePoint deadline{};
    std::optional<Admission> admission{};

    std::optional<wire::RoomReply> room_reply{};

    // For falling back to the next URL, and for redirects.
    Transport transport{};
    int redirect_count = 0;
    wire::Hello hello{};
    Duration timeout{};
    std::size_t url_index = 0;
    TimePoint fall_back_at{};
  };

  [[nodiscard]] Attempt send_hello(const Transport& transport, const wire::Hello& hello, Duration timeout,
                                   std::size_t url_index = 0) const;
  /// Returns nothing until the server has answered.
  std::optional<WireMessage> await_answer(Attempt& attempt, TimePoint now) const;
  void handle_answer(Attempt& attempt, const WireMessage& answer) const;
  void handle_welcome(Attempt& attempt, const WireMessage& welcome) const;
  void follow_redirect(Attempt& attempt, const wire::RoomReply& reply) const;

  void reconnect(TimePoint now);
  void start_resume();
  [[nodiscard]] Transport next_transport() const;
  void handle_resumed(const WireMessage& message, TimePoint now);

  const Clock& clock_;
  std::shared_ptr<const SchemaModel> own_model_;
  SessionOptions options_;
  Credentials credentials_;

  Attempt current_;
  /// The attempt to resume `current_`. If it has an admission, the server lost the old session and started a new one.
  Attempt resume_;
  std::uint64_t resume_count_ = 0;
  BackOff back_off_;
};

}  // namespace mayfly::detail
