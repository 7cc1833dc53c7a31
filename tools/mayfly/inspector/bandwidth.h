#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "json/json.h"
#include "time_buckets.h"

namespace mayfly::tool {

struct TrafficSum {
  TrafficSum& operator+=(const TrafficSum& other) {
    bytes_sent += other.bytes_sent;
    bytes_received += other.bytes_received;
    return *this;
  }

  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
};

/// Bytes over time, per client or per component.
class Bandwidth : public TimeBuckets<TrafficSum> {
 public:
  using TimeBuckets::TimeBuckets;

  /// Lists the series from largest to smallest, and merges all after the first 100 into one.
  [[nodiscard]] detail::Json describe(const std::function<std::string(std::uint64_t key)>& name_of) const;
};

}  // namespace mayfly::tool
