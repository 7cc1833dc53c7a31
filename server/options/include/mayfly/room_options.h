#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "mayfly/core/time.h"
#include "mayfly/transport/security.h"

namespace mayfly {

struct ClusterOptions {
  /// nats://[USER@]HOST:PORT, or tls:// for an encrypted link. Separate several with commas. Empty means no cluster.
  std::string url{};
  /// The user's password, or with no user, NATS's token.
  KeySource password{};
  /// PEM certificates to trust for tls://, instead of the system's.
  std::string authority_file{};
  /// Where other hosts send clients for this one's rooms. By default, where it listens.
  std::string public_url{};
};

struct RoomOptions {
  /// How many threads step the rooms. 0 means one for each core.
  int threads{};
  std::size_t max_rooms{2000};
  /// The running rooms that one identity has created, or for clients with no name, one address. Workers have no limit.
  std::size_t max_rooms_per_identity{16};
  /// How long a reservation lasts after it was made or renewed.
  Duration reservation_time{std::chrono::seconds{30}};
  /// Renewals do not extend it beyond this.
  Duration longest_reservation{std::chrono::minutes{10}};
  /// A room is given up if one step, or its set-up, takes this long.
  Duration hang_limit{std::chrono::seconds{10}};
  ClusterOptions cluster{};
};

}  // namespace mayfly
