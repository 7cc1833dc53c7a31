#pragma once

#include <mayfly/client.h>

#include <cstdint>
#include <string>

#include "workload.h"

namespace bench {

/// One benchmark client, and its counters.
class BenchClient {
 public:
  /// Starts to connect.
  BenchClient(const Scenario& scenario, const std::string& url, int number);

  [[nodiscard]] mayfly::Client& client() { return client_; }
  [[nodiscard]] bool is_slow() const { return scenario_.is_slow(number_); }
  void finish_joining();
  /// `first_tick` is the server tick that runs the workload's tick 0.
  void start(std::uint64_t first_tick) { first_tick_ = first_tick; }
  void run_frame();
  /// How many of the workload's ticks the client has received.
  [[nodiscard]] int ticks_seen() const;
  [[nodiscard]] bool is_done() const { return ticks_seen() == scenario_.all_ticks(); }

  // These cover only the measured ticks.
  std::uint64_t updates = 0;
  /// Counts only frames that contain no warm-up tick.
  std::uint64_t timed_updates = 0;
  double cpu_ms = 0;
  [[nodiscard]] double bytes_per_tick() const;

 private:
  void move_own_entity();

  const Scenario& scenario_;
  int number_;
  mayfly::Client client_;
  std::uint64_t first_tick_ = UINT32_MAX;
  std::uint64_t unmeasured_bytes_ = 0;
  std::uint64_t unmeasured_tick_ = 0;
  Walk walk_{scenario_};
  Walker walker_ = walk_.start(number_);
  int ticks_walked_ = 0;
};

}  // namespace bench
