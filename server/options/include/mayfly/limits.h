#pragma once

#include <chrono>
#include <cstddef>

#include "mayfly/core/time.h"

namespace mayfly {

/// Limits on the resources that clients can use on a server. Each must be positive.
struct Limits {
  /// Authenticated clients, including those that are reconnecting. Further clients are refused with ServerFull.
  std::size_t max_connections{4096};
  /// Per IPv4 address or IPv6 /64, except 127.0.0.1 and ::1. Further connections are closed with Overloaded.
  std::size_t max_connections_per_address{256};
  /// Connections that have not yet authenticated. At the limit, a new one evicts the oldest from the address that has
  /// the most, with Overloaded.
  std::size_t max_pending_handshakes{1024};
  /// A slower handshake ends with TimedOut.
  Duration max_handshake_time{std::chrono::seconds{10}};

  /// A client that sends a larger frame is disconnected. It also bounds each client's unread input. At most 1 GiB.
  std::size_t max_message_bytes{std::size_t{4} << 20U};
  /// Unanswered requests per client. Further requests are answered with Overloaded.
  std::size_t max_pending_requests{1024};
  /// A slow client's updates are merged. The client is disconnected once this much data that cannot be merged, such as
  /// events, is queued for it.
  std::size_t max_queued_bytes{std::size_t{16} << 20U};
  /// Sent data kept per client, to resend after a reconnect. A client that has missed more loses its session.
  std::size_t max_resume_bytes{std::size_t{4} << 20U};
  /// Unread input, unsent output and resume buffers, for all clients together. Over the limit, the server first drops
  /// resume buffers, and then disconnects the clients that use the most.
  std::size_t max_buffered_bytes{std::size_t{1} << 30U};

  // Workers are trusted, and exempt from the limits below.

  /// Each event and request also counts as a message. A client that sends more is read more slowly, which loses no
  /// data, and is disconnected if that lasts for a whole ServerOptions::timeout.
  std::size_t max_messages_per_second{5000};
  /// Enforced in the same way. A write to a map, or to a component with a validator, is charged for the whole value.
  std::size_t max_bytes_per_second{std::size_t{2} << 20U};
  /// The total for all lists and maps in one frame, including the frame's own lists of writes, events and requests. A
  /// client that sends more is disconnected, and a write that would grow a map beyond this is refused.
  std::size_t max_list_entries{65'536};
  /// The total of queries, constraints and listed ids in an Interest or a QueryEntities. A write or request with more
  /// is refused.
  std::size_t max_interest_terms{1024};
  /// The same limit for shapes, each of which is searched in every tick.
  std::size_t max_interest_shapes{32};
};

}  // namespace mayfly
