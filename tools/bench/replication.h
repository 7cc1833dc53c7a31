#pragma once

#include <chrono>
#include <cstdint>

#include "process.h"
#include "workload.h"

// The messages between a run's server and client processes, in the order that they are sent after Listening.
namespace bench {

/// The first client joins alone.
struct FirstJoined {
  double milliseconds;
  double cpu_ms;
  std::uint64_t bytes;
};

/// Lets the others join, so that they add nothing to the server's CPU time for the first.
struct Welcoming {};

struct AllJoined {};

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
  /// Of all clients. The timed ones run first in each frame, when the library's code is not in the cache.
  double median_nanoseconds_per_update;
  double median_latency_ms;
  double p99_latency_ms;
  /// Over all clients, in the measured ticks.
  std::uint64_t updates;
  bool verified;
};

void run_clients(const Scenario& scenario, const Channel& server);

}  // namespace bench
