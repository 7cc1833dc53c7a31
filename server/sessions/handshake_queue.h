#pragma once

#include <spdlog/fwd.h>

#include <deque>
#include <functional>
#include <vector>

#include "log/log_rate_limiter.h"
#include "mayfly/server_options.h"
#include "peers/monitor.h"
#include "pending_connection.h"

namespace mayfly::detail {

/// Limits new connections, reads their handshake messages, and shares the time for that fairly among them.
class HandshakeQueue {
 public:
  /// Called with `hello` set and of a version that the server speaks. It closes the stream, takes it, or sends Welcome
  /// and sets `connection`. If it does none of these, it is called again in a later turn.
  using OnHello = std::function<void(PendingConnection& pending)>;

  HandshakeQueue(const Clock& clock, const ServerOptions& options, spdlog::logger& logger, OnHello on_hello)
      : clock_(clock), options_(options), logger_(logger), on_hello_(std::move(on_hello)) {}

  void accept(const IncomingLink& incoming);
  /// A connection with its stream and deadline, which is not in the queue.
  [[nodiscard]] PendingConnection begin(const IncomingLink& incoming) const;
  /// Takes a connection from begin() that has been sent Welcome, or whose stream has ended.
  void add(PendingConnection pending);
  void close(const Disconnected& why);
  void set_monitor(Monitor* monitor) { monitor_ = monitor; }

  /// Advances the handshakes, oldest first, for a few milliseconds at most. Poll the network first.
  void pump();
  /// True if the last pump() ran out of time.
  [[nodiscard]] bool is_busy() const { return is_busy_; }
  [[nodiscard]] bool empty() const { return pending_.empty(); }
  std::vector<PendingConnection> take_ready(bool inspectors);

  void refuse_address(MessageStream& stream) const;
  /// Logs and counts a connection whose stream has ended.
  void drop_rejected(const PendingConnection& pending);
  /// For a connection that has been answered in full, and whose stream is about to be destroyed.
  void drop_answered(const PendingConnection& pending) { addresses_.drop_rejected(pending.socket); }

 private:
  /// Null if the client's address is at its limit.
  PerAddressLimiter::HandshakeSlot take_slot(const IncomingLink& incoming);
  /// The stream's next message. It also applies the per-address limit to a client that a proxy has just named.
  std::optional<WireMessage> receive(PendingConnection& pending);
  void evict_handshake();
  // These two return false if they ran out of time.
  bool serve_oldest_first();
  bool serve_in_rotation();
  /// Leaves `pending` without a stream if its handshake is over.
  void take_turn(PendingConnection& pending, TimePoint now);
  void advance(PendingConnection& pending, TimePoint now);
  static void read_hello(PendingConnection& pending, const WireMessage& message);
  void handle_ready(PendingConnection& pending) const;

  const Clock& clock_;
  const ServerOptions& options_;
  spdlog::logger& logger_;
  OnHello on_hello_;
  PerAddressLimiter addresses_;
  /// In order of arrival.
  std::deque<PendingConnection> pending_;
  /// The index at which serve_in_rotation() continues.
  std::size_t rotation_ = 0;
  bool is_busy_ = false;
  LogRateLimiter log_limiter_;
  std::size_t unlogged_count_ = 0;
  Monitor* monitor_ = nullptr;
};

}  // namespace mayfly::detail
