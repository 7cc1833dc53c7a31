#pragma once

#include <cmath>
#include <cstdint>

#include "json/json.h"
#include "recording.h"
#include "time_buckets.h"

namespace mayfly::tool {

struct LinkSample {
  LinkSample& operator+=(const LinkSample& other) {
    round_trip_ms = std::fmax(round_trip_ms, other.round_trip_ms);
    corrections += other.corrections;
    return *this;
  }

  /// The longest. NaN if none was measured.
  double round_trip_ms = NAN;
  std::uint64_t corrections = 0;
};

/// Each client's round trip and corrections over time.
class LinkHistory : public TimeBuckets<LinkSample> {
 public:
  using TimeBuckets::TimeBuckets;

  void add_round_trips(const capture::Record& record, std::uint64_t tick);

  /// Lists `chosen`, and the other clients with the most corrections and the longest round trips, up to 100.
  [[nodiscard]] detail::Json describe(const Recording& recording, std::uint64_t chosen) const;
};

}  // namespace mayfly::tool
