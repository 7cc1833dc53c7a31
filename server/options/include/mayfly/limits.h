#pragma once

#include <chrono>
#include <cstddef>

#include "mayfly/core/time.h"

namespace mayfly {

/// What a server lets its clients cost it. Each must be positive.
struct Limits {
  /// Clients that have been let in, reconnecting ones included. Another is turned away with ServerFull.
  std::size_t max_connections{4096};
  /// From one IPv4 address or IPv6 /64, other than 127.0.0.1 and ::1. Another is closed with Overloaded.
  std::size_t max_connections_per_address{256};
  /// Connections that have yet to say who they are. Another pushes out, with Overloaded, the oldest from the address
  /// that has the most.
  std::size_t max_pending_handshakes{1024};
  /// A slower one ends with TimedOut.
  Duration max_handshake_time{std::chrono::seconds{10}};

  /// A client that sends a larger frame is disconnected. It also bounds each client's unread input. At most 1 GiB.
  std::size_t max_message_bytes{std::size_t{4} << 20U};
  /// A client's requests beyond this many unanswered ones are answered Overloaded.
  std::size_t max_pending_requests{1024};
  /// A client that falls behind has its updates merged. It is disconnected once this much of what cannot be merged,
  /// such as events, is waiting for it.
  std::size_t max_queued_bytes{std::size_t{16} << 20U};
  /// Kept for each client, to send again after a cut. One that has missed more loses its session.
  std::size_t max_resume_bytes{std::size_t{4} << 20U};
  /// Unread, unsent and kept, for all clients together. Beyond it what is kept goes, and then the clients with the
  /// most.
  std::size_t max_buffered_bytes{std::size_t{1} << 30U};

  // Workers are trusted, and free of the rest.

  /// Each event and request counts as a message too. A client that sends more is read more slowly, which loses nothing,
  /// and is disconnected if that lasts for a whole ServerOptions::timeout.
  std::size_t max_messages_per_second{5000};
  /// The same. A write to a map, or to a component with a validator, counts as the whole value.
  std::size_t max_bytes_per_second{std::size_t{2} << 20U};
  /// Of all the lists and maps in one frame together, its own writes, events and requests included. A client that sends
  /// more is disconnected, and a write that would grow a map beyond it is refused.
  std::size_t max_list_entries{65'536};
  /// The queries, constraints and listed ids in an Interest or a QueryEntities. A write or request with more is
  /// refused.
  std::size_t max_interest_terms{1024};
  /// The same for shapes, each of which is searched in every tick.
  std::size_t max_interest_shapes{32};
};

}  // namespace mayfly
