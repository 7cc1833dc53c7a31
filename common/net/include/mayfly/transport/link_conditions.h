#pragma once

#include <cstddef>
#include <cstdint>

#include "mayfly/core/time.h"

namespace mayfly {

/// Simulates a bad network on each of a peer's connections. Every setting applies in both directions, and zero disables
/// it. No duration may exceed 24 hours.
struct LinkConditions {
  Duration delay{};
  /// Up to this much more delay, at random. Bytes stay in order.
  Duration jitter{};
  std::size_t bytes_per_second{};
  /// About this often, nothing gets through for `stall_length`.
  Duration stall_every{};
  Duration stall_length{};
  /// After about this long, the connection breaks and the data in flight is lost.
  Duration cut_every{};
  std::uint64_t seed{};
  /// The fraction of quic:// datagrams lost, from 0 to 1. Jitter also reorders datagrams, and a stall drops them all.
  double datagram_loss{};

  bool operator==(const LinkConditions&) const = default;
};

}  // namespace mayfly
