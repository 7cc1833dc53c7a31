#pragma once

#include <cstdint>
#include <functional>

#include "mayfly/capture.pb.h"
#include "mayfly/core/connection.h"

namespace mayfly::tool {

inline void operator+=(Traffic& total, Traffic more) {
  total.bytes_sent += more.bytes_sent;
  total.bytes_received += more.bytes_received;
}

/// They hear of bytes as the recording peer sent and received them.
struct TrafficCounters {
  /// All of its messages. In a client's own capture the number is 0.
  std::function<void(std::uint64_t client, Traffic)> client;
  /// Its state and events.
  std::function<void(std::uint32_t component, Traffic)> component;
};

/// `received` is the tick that a client's record holds. False means that a client's frame is malformed.
[[nodiscard]] bool count_traffic(const capture::Record& record, const wire::Tick& received,
                                 const TrafficCounters& count);

}  // namespace mayfly::tool
