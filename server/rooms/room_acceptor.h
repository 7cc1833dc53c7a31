#pragma once

#include <functional>
#include <list>
#include <memory>

#include "mailbox.h"
#include "matchmaking/matchmaker.h"
#include "sessions/authenticator.h"
#include "sessions/handshake_queue.h"

namespace mayfly::detail {

/// Reads each new connection's Hello, asks the matchmaker, and then answers the client or hands it to its room.
class RoomAcceptor {
 public:
  using HandOver = std::function<void(const LocalRoom& room, RoutedConnection connection)>;

  /// The arguments must outlive it.
  RoomAcceptor(const Clock& clock, const ServerOptions& options, Matchmaker& matchmaker,
               std::shared_ptr<Mailbox> mailbox, HandOver hand_over)
      : matchmaker_(matchmaker),
        mailbox_(std::move(mailbox)),
        hand_over_(std::move(hand_over)),
        authenticator_(options, clock, *options.logger),
        handshakes_(clock, options, *options.logger, [this](PendingConnection& pending) { handle_hello(pending); }) {}

  [[nodiscard]] Authenticator& authenticator() { return authenticator_; }
  [[nodiscard]] HandshakeQueue& handshakes() { return handshakes_; }
  void close(const Disconnected& why);

 private:
  void handle_hello(PendingConnection& pending);
  void route_resume(PendingConnection& pending);
  void handle_answer(PendingConnection& pending, const Caller& caller, Answer answer);
  void join(PendingConnection& pending, const Caller& caller, const wire::RoomReply& reply);
  void reply_and_drop(PendingConnection& pending, const wire::RoomReply& reply);

  Matchmaker& matchmaker_;
  std::shared_ptr<Mailbox> mailbox_;
  HandOver hand_over_;
  Authenticator authenticator_;
  HandshakeQueue handshakes_;
  /// For the matchmaker's answers.
  std::list<PendingConnection> waiting_;
};

}  // namespace mayfly::detail
