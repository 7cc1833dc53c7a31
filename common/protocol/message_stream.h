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
#include "mayfly/core/prefetch.h"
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
  /// Valid until the next receive(), keep_alive() or network poll.
  std::string_view body;
  std::size_t framed_size;

  template <class Protobuf>
  [[nodiscard]] bool parse(MessageKind expected, Protobuf& message) const {
    return kind == expected && parse_message(body, message);
  }
};

/// Frames messages on a link, sends heartbeats, and reports why the connection ended.
///
/// A resumable stream outlives its link. It keeps sent messages until a heartbeat acknowledges them, and on a new link
/// each side resends from the last byte that the other received. So no message is lost or duplicated.
class MessageStream {
 public:
  MessageStream(std::shared_ptr<Link> link, const Clock& clock, Duration timeout);
  MessageStream(const MessageStream&) = delete;
  MessageStream& operator=(const MessageStream&) = delete;
  ~MessageStream();

  /// For a link on which another stream has read the other end's preamble, and perhaps sent this end's.
  void continue_conversation(bool has_sent) {
    preamble_seen_ = true;
    preamble_sent_ = has_sent;
  }
  /// Gives the link away, still open. The stream may then only be destroyed.
  [[nodiscard]] std::shared_ptr<Link> release_link() { return std::move(link_); }

  /// Reading pauses at `unread_bytes` of buffered input, or at the end of the first message if that is longer.
  void set_limits(std::size_t message_bytes, std::size_t unread_bytes);
  /// Heartbeats go out often enough for the other end's timeout.
  void set_remote_timeout(std::uint32_t milliseconds);
  [[nodiscard]] std::uint32_t timeout_ms() const;

  /// The body is the concatenation of `parts`.
  void send(MessageKind kind, std::initializer_list<std::string_view> parts);
  /// Until uncork(), a resumable stream holds back its ticks and frames.
  void cork() { is_corked_ = true; }
  void uncork() {
    is_corked_ = false;
    write_kept_bytes();
  }
  /// Fetches into the cache what keep_alive() and send() use outside this object.
  void prefetch_link() const { prefetch(link_.get(), sizeof(Link) + 64); }
  void prefetch_output(std::size_t size) const { prefetch(sent_.view().data() + sent_.size(), size); }
  /// Never returns a heartbeat or a goodbye. If it returns nothing, check end().
  std::optional<WireMessage> receive();
  /// Sends a heartbeat if one is due, and detects a timeout. Poll the network first.
  void keep_alive(TimePoint now);

  [[nodiscard]] bool carries_datagrams() const { return !outage_ && !end_ && link_->carries_datagrams(); }
  [[nodiscard]] bool has_unsent_datagrams() const { return !link_->datagram_output.empty(); }
  /// The datagram is flushed with the next message.
  void queue_datagram(std::string_view datagram);
  /// The result is valid until the network is polled.
  std::optional<std::string_view> receive_datagram();

  /// For a client that has lost too many datagrams to decode the next ones.
  void ask_for_whole_rows();
  /// Whether the other end has asked since the last call.
  [[nodiscard]] bool take_request_for_whole_rows() { return std::exchange(wants_whole_rows_, false); }

  /// Sends a probe if one is due. Returns the last probe's round trip, if its echo has arrived since the last call.
  std::optional<Duration> measure_round_trip(TimePoint now, Duration period);
  /// Whether the other end measures the round trip.
  [[nodiscard]] bool is_probed() const { return is_probed_; }

  /// Starts sending this end's clock in heartbeats: once now, then every few seconds.
  void share_clock();
  [[nodiscard]] SessionClocks& clocks() { return clocks_; }

  /// Tells a client of the other servers of its world, now and on each new link, unless it has been told the same.
  void announce_other_urls(const std::string& urls);
  /// What the other end last announced.
  [[nodiscard]] const std::string& other_urls() const { return received_urls_; }

  /// Sends a Goodbye and ends the stream, discarding unread input.
  void close(DisconnectReason reason, const std::string& message);
  void close(const Disconnected& why) { close(why.reason, why.message); }
  /// Like close(), but with no Goodbye, so the other end tries to reconnect.
  void hang_up(const Disconnected& why);
  /// Like close(), but frees the buffers at once, so the Goodbye may never arrive.
  void drop(DisconnectReason reason, const std::string& message);

  struct Resuming {
    /// How long to wait for a new link.
    Duration grace{};
    /// The most sent data to keep for resending.
    std::size_t max_bytes = 0;
  };

  /// Call it before the first tick or frame is sent.
  void allow_resuming(Resuming resuming) { resuming_ = resuming; }

  /// For a resume attempt, which must not send a Goodbye on timeout: if the server has accepted the attempt, that would
  /// end the whole session.
  void set_times_out_silently(bool silently) { times_out_silently_ = silently; }
  /// True while waiting for a new link. Input from the old link can still be read, and output is kept for resending.
  [[nodiscard]] bool is_suspended() const { return link_->is_abandoned && !end_; }
  /// Stops waiting for a new link. The stream ends with `why` once buffered input has been read.
  void give_up(Disconnected why);
  /// The same, with the reason that the link was lost.
  void give_up();
  void note_failed_attempt(std::string why) { last_failure_ = std::move(why); }
  /// The offset from which the server must resend. It includes unread input, so it is constant while suspended.
  [[nodiscard]] std::uint64_t arrived_bytes() const;
  [[nodiscard]] bool can_resend_from(std::uint64_t offset) const {
    return !is_broken() && can_resume() && sent_.reaches(offset);
  }
  // These take over the link of `fresh`, which may then only be destroyed. The server calls the first, and the client
  // the second.
  void answer_resume(MessageStream& fresh, std::uint64_t resend_from);
  void finish_resume(MessageStream& fresh, std::uint64_t resend_from);

  [[nodiscard]] std::size_t kept_bytes() const { return sent_.size(); }
  /// A later resume fails if it needs these bytes.
  void forget_kept_bytes() { sent_.forget_all(); }
  [[nodiscard]] std::size_t buffered_bytes() const {
    return link_->unread_bytes() + link_->unsent_bytes() + kept_bytes();
  }
  [[nodiscard]] std::size_t memory() const { return link_->memory() + sent_.memory(); }
  /// Shrinks the buffers to at most twice their contents.
  void trim();
  /// Until the next call, unread input may grow by only this much.
  void limit_input_growth(std::size_t bytes);
  [[nodiscard]] const std::optional<Disconnected>& end() const { return end_; }

  /// True if the stream has ended, or will once buffered input has been read.
  [[nodiscard]] bool is_broken() const { return end_ || (outage_ && !is_suspended()); }

  [[nodiscard]] PacketCounts count_packets() { return link_->count_packets(); }
  [[nodiscard]] bool is_established() const { return link_->established; }
  /// True once any part of a TLS handshake or a WebSocket upgrade has arrived.
  [[nodiscard]] bool has_decoded_input() const { return has_decoded_; }
  [[nodiscard]] std::size_t unsent_bytes() const { return link_->unsent_bytes() + bytes_without_link_; }
  /// The bytes of the messages queued and read, including framing.
  [[nodiscard]] Traffic traffic() const { return traffic_; }
  [[nodiscard]] const std::string& address() const { return link_->address; }

  Throttle throttle;
  /// Set by the stream's owner, and released at the start of the stream's destructor.
  Registration lease;

 private:
  struct ReceiptExtras {
    std::uint64_t probe = 0;
    std::uint64_t echo = 0;
    bool wants_whole_rows = false;
    std::string_view other_urls{};
  };

  [[nodiscard]] bool can_resume() const { return resuming_.grace != Duration::zero(); }

  void write_kept_bytes();
  void adopt_link(MessageStream& fresh);
  void resend(std::uint64_t from);
  void send_receipt(MessageKind kind, const ReceiptExtras& extras);
  void want_input(std::size_t bytes);
  bool decode_more();
  [[nodiscard]] bool skip_preamble();
  std::optional<WireMessage> take_message();
  /// Returns false for any other message, which goes to the caller.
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
  /// Why the link was lost.
  std::optional<Disconnected> outage_;
  std::optional<Disconnected> end_;

  Resuming resuming_;
  bool times_out_silently_ = false;
  TimePoint suspended_until_{};
  ResendLog sent_;
  std::size_t bytes_without_link_ = 0;
  /// The end of `sent_` that the link has not been given.
  std::size_t corked_bytes_ = 0;
  bool is_corked_ = false;
  // These count the bytes of ticks or frames.
  std::uint64_t received_ = 0;
  std::uint64_t receipted_ = 0;
  std::string last_failure_;

  std::uint64_t last_probe_ = 0;
  /// Reset when the probe's echo arrives.
  std::optional<TimePoint> probed_at_;
  std::optional<Duration> round_trip_;
  TimePoint next_probe_{};
  TimePoint next_echo_{};
  bool is_probed_ = false;
  bool wants_whole_rows_ = false;
  std::string announced_urls_;
  std::string received_urls_;
};

}  // namespace mayfly::detail
