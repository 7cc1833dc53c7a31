#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mayfly/reactive/connection.h"
#include "transport/network.h"

namespace mayfly::detail {

inline constexpr std::uint32_t protocol_version = 1;

/// A client's keeper must be able to send a few heartbeats within the shortest timeout.
inline constexpr Duration keep_alive_period = std::chrono::milliseconds{100};
inline constexpr Duration shortest_timeout = 5 * keep_alive_period;
inline constexpr Duration longest_timeout = std::chrono::hours{24};

/// A worker shows this often that its game is stepping, which heartbeats do not.
inline constexpr Duration pulse_period = std::chrono::milliseconds{200};

/// The limit for Hello, and for all else that a client sends before it is let in.
inline constexpr std::size_t max_handshake_bytes = std::size_t{64} * 1024;

/// Throws UsageError for a timeout out of range.
Duration checked_timeout(Duration timeout);

enum class MessageKind : std::uint8_t { Heartbeat = 1, Hello, Welcome, Ready, Goodbye, Tick, PeerFrame, Pulse };

struct WireMessage {
  MessageKind kind;
  /// Valid until the network is next polled.
  std::string_view body;

  template <class Protobuf>
  [[nodiscard]] bool parse(MessageKind expected, Protobuf& message) const {
    return kind == expected && message.ParseFromArray(body.data(), static_cast<int>(body.size()));
  }
};

/// Frames messages on a link, keeps it alive, and finds out why it ended.
class MessageStream {
 public:
  MessageStream(std::shared_ptr<Link> link, const Network& network, Duration timeout);
  MessageStream(const MessageStream&) = delete;
  MessageStream& operator=(const MessageStream&) = delete;
  ~MessageStream() { link_->close(); }

  /// Input stops being read at `unread_bytes`, or at the end of the first message if that is longer.
  void set_limits(std::size_t message_bytes, std::size_t unread_bytes);
  /// Heartbeats go out often enough for the other end's timeout.
  void set_remote_timeout(std::uint32_t milliseconds);
  [[nodiscard]] std::uint32_t timeout_ms() const;

  /// The body is the concatenation of `parts`.
  void send(MessageKind kind, std::initializer_list<std::string_view> parts);
  /// Never a heartbeat or a goodbye. When it gives nothing, see whether the stream has ended.
  std::optional<WireMessage> receive();
  /// Sends a heartbeat if one is due, and notices silence. Poll the network first.
  void keep_alive(TimePoint now);

  /// Tells the other end why, and ends the stream without reading what is left.
  void close(DisconnectReason reason, const std::string& message);
  [[nodiscard]] const std::optional<Disconnected>& end() const { return end_; }

  /// Whether reading what is left will end the stream.
  [[nodiscard]] bool is_broken() const { return end_ || timed_out_ || link_->end; }

  [[nodiscard]] std::size_t unsent_bytes() const { return link_->unsent_bytes(); }
  /// Of the messages that have been queued and taken, with their framing.
  [[nodiscard]] Traffic traffic() const { return traffic_; }
  [[nodiscard]] const std::string& address() const { return link_->address; }

 private:
  [[nodiscard]] bool skip_preamble();
  std::optional<WireMessage> take_message();
  void hear_goodbye(const WireMessage& message);
  void notice_dead_link();

  std::shared_ptr<Link> link_;
  const Network& network_;
  Duration timeout_;
  Duration heartbeat_period_;
  TimePoint last_sent_;
  Traffic traffic_;
  std::size_t max_message_bytes_ = max_handshake_bytes;
  std::size_t max_unread_bytes_ = max_handshake_bytes;
  bool preamble_sent_ = false;
  bool preamble_seen_ = false;
  bool timed_out_ = false;
  std::optional<Disconnected> end_;
};

}  // namespace mayfly::detail
