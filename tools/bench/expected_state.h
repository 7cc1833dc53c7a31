#pragma once

#include <mayfly/common.h>

#include <cstdint>
#include <vector>

#include "workload.h"

namespace bench {

/// The expected final state of each client, computed without Mayfly and rounded to the wire's precision.
class ExpectedState {
 public:
  explicit ExpectedState(const Scenario& scenario);

  /// The client's updates in the measured ticks, counted as in the Colyseus harness: each moved entity that the client
  /// sees, including one that has just entered view.
  [[nodiscard]] std::uint64_t updates_of(int client) const { return updates_[client]; }
  [[nodiscard]] bool is_held_by(const mayfly::World& world, int client) const;

 private:
  void round_positions(const Workload& workload);
  void count_visible();
  [[nodiscard]] bool sees(int client, const mayfly::Position& position) const;

  const Scenario& scenario_;
  std::vector<mayfly::Position> positions_;
  std::vector<std::uint64_t> updates_;
};

}  // namespace bench
