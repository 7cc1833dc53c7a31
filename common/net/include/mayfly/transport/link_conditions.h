#pragma once

#include <cstddef>
#include <cstdint>

#include "mayfly/core/time.h"

namespace mayfly {

/// Makes each of a peer's connections as bad as a player's may be. All of it applies in each direction, and a zero
/// leaves that trouble out. No time may be over 24 hours.
struct LinkConditions {
  Duration delay{};
  /// Up to this much more delay, at random. Bytes stay in order.
  Duration jitter{};
  std::size_t bytes_per_second{};
  /// About this often, nothing gets through for `stall_length`.
  Duration stall_every{};
  Duration stall_length{};
  /// After about this long, the connection breaks and what was on its way is lost.
  Duration cut_every{};
  std::uint64_t seed{};
  /// The share of the datagrams of quic:// that is lost, from 0 to 1. Jitter reorders them, and a stall loses all.
  double datagram_loss{};

  bool operator==(const LinkConditions&) const = default;
};

}  // namespace mayfly
