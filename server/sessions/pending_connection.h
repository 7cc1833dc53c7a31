#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "incoming_link.h"
#include "mayfly/reactive/connection.h"
#include "mayfly/wire.pb.h"
#include "per_address_limiter.h"
#include "protocol/message_stream.h"
#include "protocol/replica.h"

namespace mayfly::detail {

/// A connection whose handshake is under way.
struct PendingConnection {
  /// Null once the link has another owner, such as a resumed session.
  std::unique_ptr<MessageStream> stream;
  TimePoint deadline;
  PeerId id{};
  /// Kept while it cannot be answered yet.
  std::optional<wire::Hello> hello{};
  /// For Authenticator::awaits_keys().
  std::uint64_t awaited_refresh = 0;
  /// Set once Welcome has been sent.
  std::optional<Connection> connection{};
  bool ready = false;
  std::function<void()> on_ready{};
  bool can_resume = false;
  bool inspects = false;
  bool takes_datagrams = false;
  /// The client is replacing, by itself, a lost session that had been admitted.
  bool rejoins = false;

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

/// A connection whose Hello a room host has read, on its way to a room.
struct RoutedConnection {
  std::shared_ptr<Link> link;
  wire::Hello hello;
  PerAddressLimiter::HandshakeSlot slot;
  /// Unset for a client that is resuming.
  std::optional<Identity> identity{};
  wire::RoomInfo room{};
  /// Held for as long as the session lasts.
  Registration seat{};
  /// Called if the handshake succeeds.
  std::function<void()> on_ready{};
};

}  // namespace mayfly::detail
