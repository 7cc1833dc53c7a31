#pragma once

#include <chrono>
#include <cstdint>

#include "process.h"
#include "workload.h"

// The messages between a run's server and client processes, in the order that they are sent after Listening.
namespace bench {

struct Joined {
  /// The join time of the first client, which joins alone.
  double milliseconds;
  std::uint64_t bytes;
};

struct Starting {
  /// The server tick that runs the workload's tick 0.
  std::uint64_t first_tick;
};

/// The clients have received the last tick. Until then the server must not block, since it may still have data for
/// them.
struct Finished {};

/// When the server wrote a measured tick's changes. The two processes share this clock.
struct Written {
  std::chrono::steady_clock::time_point time;
};

struct ClientFigures {
  double bytes_per_client_per_tick;
  double nanoseconds_per_update;
  double median_latency_ms;
  double p99_latency_ms;
  /// Over all clients, in the measured ticks.
  std::uint64_t updates;
  bool verified;
};

void run_clients(const Scenario& scenario, const Channel& server);

}  // namespace bench
