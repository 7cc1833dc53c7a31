#pragma once

#include "mayfly/core/time.h"

namespace mayfly {

/// What a server has measured of one client's link. Each figure is zero until it has been measured.
struct LinkStats {
  /// Smoothed. It includes the wait for a frame on each side.
  Duration round_trip{};
  /// The mean deviation of the round trip.
  Duration jitter{};
  /// The fraction of the server's recent packets that were lost, from 0 to 1.
  double loss{};

  bool operator==(const LinkStats&) const = default;
};

}  // namespace mayfly
