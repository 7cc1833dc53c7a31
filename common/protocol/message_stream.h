#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/link.h"
#include "base/registration.h"
#include "framing.h"
#include "mayfly/core/clock.h"
#include "mayfly/core/connection.h"
#include "parse_message.h"
#include "protocol.h"
#include "resend_log.h"
#include "session_clocks.h"
#include "throttle.h"

namespace mayfly::detail {

/// Throws UsageError for a timeout out of range.
Duration checked_timeout(Duration timeout);

struct WireMessage {
  MessageKind kind;
  /// Valid until the stream is next read or kept alive, or the network is polled.
  std::string_view body;
  std::size_t framed_size;

  template <class Protobuf>
  [[nodiscard]] bool parse(MessageKind expected, Protobuf& message) const {
    return kind == expected && parse_message(body, message);
  }
};

/// Frames messages on a link, keeps it alive, and finds out why it ended.
///
/// One that may resume outlives its link. It keeps what it has sent until a heartbeat says that it was received, and on
/// a new link each side goes on from where the other had got to. So nothing above it can lose or repeat a message.
class MessageStream {
 public:
  MessageStream(std::shared_ptr<Link> link, const Clock& clock, Duration timeout);
  MessageStream(const MessageStream&) = delete;
  MessageStream& operator=(const MessageStream&) = delete;
  ~MessageStream();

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

  [[nodiscard]] bool carries_datagrams() const { return !outage_ && !end_ && link_->carries_datagrams(); }
  /// Whether earlier ones have yet to go.
  [[nodiscard]] bool has_unsent_datagrams() const { return !link_->datagram_output.empty(); }
  /// It goes with the next message.
  void queue_datagram(std::string_view datagram);
  /// It is valid until the network is polled.
  std::optional<std::string_view> receive_datagram();

  /// Sends a probe if one is due, and returns how long the last took if its echo has been received since the last call.
  std::optional<Duration> measure_round_trip(TimePoint now, Duration period);
  /// Whether the other end measures the round trip.
  [[nodiscard]] bool is_probed() const { return is_probed_; }

  /// From now on it sends its clock in a heartbeat every few seconds. The first goes at once.
  void share_clock();
  [[nodiscard]] SessionClocks& clocks() { return clocks_; }

  /// Tells the other end why, and ends the stream without reading what is left.
  void close(DisconnectReason reason, const std::string& message);
  void close(const Disconnected& why) { close(why.reason, why.message); }
  /// The same, but frees its memory at once, so the other end may never hear why.
  void drop(DisconnectReason reason, const std::string& message);

  struct Resuming {
    /// How long it waits for a new link.
    Duration grace{};
    /// How much of what it has sent it keeps.
    std::size_t max_bytes = 0;
  };

  /// Call it before the first tick or frame is sent.
  void allow_resuming(Resuming resuming) { resuming_ = resuming; }

  /// For an attempt to resume. The server may have accepted it, and a goodbye would then end the whole session.
  void set_times_out_silently(bool silently) { times_out_silently_ = silently; }
  /// Whether it is waiting for a new link. What came on the old one can still be read, and what is sent is kept.
  [[nodiscard]] bool is_suspended() const { return link_->is_abandoned && !end_; }
  /// Stops waiting. It ends for this reason once all that has arrived is read.
  void give_up(Disconnected why);
  /// The same, for the reason that its link died.
  void give_up();
  void note_failed_attempt(std::string why) { last_failure_ = std::move(why); }
  /// From where the server must resend. It counts what has yet to be read, and so holds still while it is suspended.
  [[nodiscard]] std::uint64_t arrived_bytes() const;
  [[nodiscard]] bool can_resend_from(std::uint64_t offset) const {
    return !is_broken() && can_resume() && sent_.reaches(offset);
  }
  // These take the link of `fresh`, which may then only be destroyed. The first is the server's part.
  void answer_resume(MessageStream& fresh, std::uint64_t resend_from);
  void finish_resume(MessageStream& fresh, std::uint64_t resend_from);

  [[nodiscard]] std::size_t kept_bytes() const { return sent_.size(); }
  /// A resume that would have needed them then fails.
  void forget_kept_bytes() { sent_.forget_all(); }
  [[nodiscard]] std::size_t buffered_bytes() const {
    return link_->unread_bytes() + link_->unsent_bytes() + kept_bytes();
  }
  [[nodiscard]] std::size_t memory() const { return link_->memory() + sent_.memory(); }
  /// Leaves it with no more than twice the memory that it needs.
  void trim();
  /// Until the next call, unread input may grow by only this much.
  void limit_input_growth(std::size_t bytes);
  [[nodiscard]] const std::optional<Disconnected>& end() const { return end_; }

  /// Whether reading what is left will end the stream.
  [[nodiscard]] bool is_broken() const { return end_ || (outage_ && !is_suspended()); }

  [[nodiscard]] bool is_established() const { return link_->established; }
  /// Whether any of a TLS handshake has come.
  [[nodiscard]] bool has_received_tls() const { return has_decoded_; }
  [[nodiscard]] std::size_t unsent_bytes() const { return link_->unsent_bytes() + bytes_without_link_; }
  /// Of the messages that have been queued and taken, with their framing.
  [[nodiscard]] Traffic traffic() const { return traffic_; }
  [[nodiscard]] const std::string& address() const { return link_->address; }

  Throttle throttle;
  /// Its owner's, which ends just before the stream does.
  Registration lease;

 private:
  [[nodiscard]] bool can_resume() const { return resuming_.grace != Duration::zero(); }

  void adopt_link(MessageStream& fresh);
  void resend(std::uint64_t from);
  void send_receipt(MessageKind kind, std::uint64_t probe = 0, std::uint64_t echo = 0);
  void want_input(std::size_t bytes);
  bool decode_more();
  [[nodiscard]] bool skip_preamble();
  std::optional<WireMessage> take_message();
  /// False if the message is the caller's.
  [[nodiscard]] bool handle_control_message(const WireMessage& message);
  void handle_receipt(const WireMessage& message);
  void handle_goodbye(const WireMessage& message);
  void watch_link(TimePoint now);
  void lose_link(DisconnectReason reason, std::string cause, TimePoint now);

  std::shared_ptr<Link> link_;
  const Clock& clock_;
  Duration timeout_;
  Duration heartbeat_period_;
  TimePoint last_sent_;
  SessionClocks clocks_{last_sent_};
  bool shares_clock_ = false;
  Traffic traffic_;
  std::size_t max_message_bytes_ = max_handshake_bytes;
  std::size_t max_unread_bytes_ = max_handshake_bytes;
  std::size_t wanted_input_ = max_handshake_bytes;
  std::size_t input_growth_limit_ = SIZE_MAX;
  bool preamble_sent_ = false;
  bool preamble_seen_ = false;
  bool has_decoded_ = false;
  /// Why the link is dead.
  std::optional<Disconnected> outage_;
  std::optional<Disconnected> end_;

  Resuming resuming_;
  bool times_out_silently_ = false;
  TimePoint suspended_until_{};
  ResendLog sent_;
  std::size_t bytes_without_link_ = 0;
  // These count the bytes of ticks or frames.
  std::uint64_t received_ = 0;
  std::uint64_t receipted_ = 0;
  std::string last_failure_;

  std::uint64_t last_probe_ = 0;
  /// None once it has been echoed.
  std::optional<TimePoint> probed_at_;
  std::optional<Duration> round_trip_;
  TimePoint next_probe_{};
  TimePoint next_echo_{};
  bool is_probed_ = false;
};

}  // namespace mayfly::detail
