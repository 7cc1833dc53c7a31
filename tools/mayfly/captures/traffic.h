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

/// Callbacks for byte counts. "Sent" and "received" are from the recording peer's side.
struct TrafficCounters {
  /// All of a client's messages. `client` is 0 in a client's capture.
  std::function<void(std::uint64_t client, Traffic)> client;
  /// A component's state and events.
  std::function<void(std::uint32_t component, Traffic)> component;
};

/// `received` is the parsed tick of a client's record. Returns false if a client's frame is malformed.
[[nodiscard]] bool count_traffic(const capture::Record& record, const wire::Tick& received,
                                 const TrafficCounters& count);

}  // namespace mayfly::tool
