#pragma once

#include <spdlog/fwd.h>

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "authenticator.h"
#include "incoming_link.h"
#include "log/log_rate_limiter.h"
#include "mayfly/server_options.h"
#include "peers/monitor.h"
#include "per_address_limiter.h"
#include "protocol/message_stream.h"
#include "schema/model.h"
#include "session_table.h"

namespace mayfly::detail {

/// Adds the "identity:<name>" attribute, and removes reserved attributes.
Identity with_own_attribute(Identity identity);

/// Runs the handshake on new links. The game sees a client only once the client has accepted the schema. The Acceptor
/// must outlive the streams that it hands out.
class Acceptor {
 public:
  struct PendingConnection {
    /// Null once a resumed session has taken over the link.
    std::unique_ptr<MessageStream> stream;
    TimePoint deadline;
    PeerId id{};
    /// Set once Welcome has been sent.
    std::optional<Connection> connection{};
    bool ready = false;
    bool can_resume = false;
    bool inspects = false;
    bool takes_datagrams = false;

    bool is_over_quic = false;
    std::weak_ptr<Link> socket{};
    /// Held until Welcome is sent.
    PerAddressLimiter::HandshakeSlot slot{};
    /// Held until the client is ready, after which a resume may give the stream another link.
    IncomingLink incoming{};
    /// The link's unread bytes after the last turn.
    std::size_t seen_bytes = 0;
    int priority_turn_count = 0;
    TimePoint next_keep_alive{};
  };

  Acceptor(const Clock& clock, const ServerOptions& options, const SchemaModel& model, std::string session_id,
           spdlog::logger& logger)
      : clock_(clock), options_(options), model_(model), session_id_(std::move(session_id)), logger_(logger) {}

  /// Reads the token keys. Links may then be accepted.
  Result<> open();
  [[nodiscard]] bool is_open() const { return is_open_; }
  void accept(const IncomingLink& incoming);
  void close(const Disconnected& why);
  /// Until the next open(), accepts only clients that are resuming a session.
  void refuse_new_clients(const Disconnected& why) { refusal_ = why; }
  [[nodiscard]] const std::optional<Disconnected>& refusal() const { return refusal_; }
  [[nodiscard]] Authenticator& authenticator() { return authenticator_; }
  /// For a persistent world, so that an anonymous client never gets the saved entities of an earlier one.
  void use_random_anonymous_names() { has_random_anonymous_names_ = true; }
  void set_monitor(Monitor* monitor) { monitor_ = monitor; }

  /// Advances the handshakes, oldest first, for a few milliseconds at most. Poll the network first.
  void pump();
  /// True if the last pump() ran out of time.
  [[nodiscard]] bool is_busy() const { return is_busy_; }
  void bound_buffers() { sessions_.bound_buffers(options_.limits.max_buffered_bytes); }
  std::vector<PendingConnection> take_ready_clients() { return take_ready(false); }
  std::vector<PendingConnection> take_ready_inspectors() { return take_ready(true); }

 private:
  std::vector<PendingConnection> take_ready(bool inspectors);

  void refuse_address(MessageStream& stream) const;
  void evict_handshake();
  // These two return false if they ran out of time.
  bool serve_oldest_first();
  bool serve_in_rotation();
  /// Leaves `pending` without a stream if its handshake is over.
  void take_turn(PendingConnection& pending, TimePoint now);
  void advance(PendingConnection& pending, TimePoint now);
  void handle_hello(PendingConnection& pending, const WireMessage& message);
  void welcome(PendingConnection& pending, const wire::Hello& hello);
  Result<Identity> identify(const wire::Hello& hello, const std::string& address);
  void handle_ready(PendingConnection& pending);
  void drop_rejected(const PendingConnection& pending);

  const Clock& clock_;
  const ServerOptions& options_;
  const SchemaModel& model_;
  std::string session_id_;
  spdlog::logger& logger_;
  Authenticator authenticator_{options_};
  PerAddressLimiter addresses_;
  SessionTable sessions_;
  /// In order of arrival.
  std::deque<PendingConnection> pending_;
  /// The index at which serve_in_rotation() continues.
  std::size_t rotation_ = 0;
  bool is_busy_ = false;
  std::uint64_t last_id_ = 0;
  bool has_random_anonymous_names_ = false;
  LogRateLimiter log_limiter_;
  std::size_t unlogged_count_ = 0;
  std::optional<Disconnected> refusal_;
  Monitor* monitor_ = nullptr;
  bool is_open_ = false;
};

}  // namespace mayfly::detail
