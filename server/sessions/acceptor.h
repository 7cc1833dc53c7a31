#pragma once

#include <optional>
#include <vector>

#include "authenticator.h"
#include "handshake_queue.h"
#include "schema/model.h"
#include "session_table.h"

namespace mayfly::detail {

/// Adds the "identity:<name>" attribute, and removes reserved attributes.
Identity with_own_attribute(Identity identity);

/// Runs the handshake on new links. The game sees a client only once the client has accepted the schema. The Acceptor
/// must outlive the streams that it hands out.
class Acceptor {
 public:
  Acceptor(const Clock& clock, const ServerOptions& options, const SchemaModel& model, std::string session_id,
           spdlog::logger& logger)
      : options_(options),
        model_(model),
        session_id_(std::move(session_id)),
        authenticator_(options, clock, logger),
        handshakes_(clock, options, logger, [this](PendingConnection& pending) { handle_hello(pending); }) {}

  /// Reads the token keys. Links may then be accepted.
  Result<> open();
  [[nodiscard]] bool is_open() const { return is_open_; }
  void accept(const IncomingLink& incoming) { handshakes_.accept(incoming); }
  void accept(RoutedConnection routed);
  void close(const Disconnected& why);
  /// Until the next open(), accepts only clients that are resuming a session.
  void refuse_new_clients(const Disconnected& why) { refusal_ = why; }
  [[nodiscard]] const std::optional<Disconnected>& refusal() const { return refusal_; }
  /// For a room, whose host decides whom it still admits.
  void note_draining() { is_draining_ = true; }
  [[nodiscard]] bool is_admitting() const { return is_open_ && !refusal_ && !is_draining_; }
  [[nodiscard]] Authenticator& authenticator() { return authenticator_; }
  /// For a persistent world, so that an anonymous client never gets the saved entities of an earlier one.
  void use_random_anonymous_names() { has_random_anonymous_names_ = true; }
  /// `is_elsewhere` says whether another server of the world has a client's session.
  void share_world(ServerId server, std::function<bool(PeerId)> is_elsewhere) {
    last_id_ = std::uint64_t{server} << server_id_shift;
    is_elsewhere_ = std::move(is_elsewhere);
  }
  void set_monitor(Monitor* monitor) { handshakes_.set_monitor(monitor); }

  /// As HandshakeQueue::pump().
  void pump() { handshakes_.pump(); }
  [[nodiscard]] bool is_busy() const { return handshakes_.is_busy(); }
  /// Whether any handshake is under way, or any session exists.
  [[nodiscard]] bool has_connections() const { return !handshakes_.empty() || !sessions_.empty(); }
  /// Returns the bytes that are buffered afterwards.
  std::size_t bound_buffers(std::size_t max_bytes) { return sessions_.bound_buffers(max_bytes); }
  std::vector<PendingConnection> take_ready_clients() { return handshakes_.take_ready(false); }
  std::vector<PendingConnection> take_ready_inspectors() { return handshakes_.take_ready(true); }

 private:
  void handle_hello(PendingConnection& pending);
  /// Returns false if the client has no session to resume.
  bool resume(PendingConnection& pending, const wire::Hello& hello);
  /// `routed` is null on a server with one world.
  void welcome(PendingConnection& pending, const wire::Hello& hello, Identity identity, RoutedConnection* routed);

  const ServerOptions& options_;
  const SchemaModel& model_;
  std::string session_id_;
  Authenticator authenticator_;
  SessionTable sessions_;
  HandshakeQueue handshakes_;
  std::uint64_t last_id_ = 0;
  std::function<bool(PeerId)> is_elsewhere_;
  bool has_random_anonymous_names_ = false;
  std::optional<Disconnected> refusal_;
  bool is_open_ = false;
  bool is_draining_ = false;
};

}  // namespace mayfly::detail
