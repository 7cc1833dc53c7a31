#pragma once

#include <array>
#include <cstdint>

#include "process.h"
#include "workload.h"

// A run has two processes, which say these things to each other in this order.
namespace bench {

struct Listening {
  std::array<char, 64> url;
};

struct Joined {
  /// Of the first client, which joins alone.
  double milliseconds;
  std::uint64_t bytes;
};

struct Starting {
  /// The server tick that runs the workload's tick 0.
  std::uint64_t first_tick;
};

struct ClientFigures {
  double bytes_per_client_per_tick;
  double nanoseconds_per_update;
  /// Over all clients, in the measured ticks.
  std::uint64_t updates;
  bool verified;
};

/// Prints one line of JSON, and returns whether every client ended with the right state.
bool run_server(const Scenario& scenario);
void run_clients(const Scenario& scenario, const Channel& server);

}  // namespace bench
