#pragma once

#include <mayfly/common.h>

#include <cstdint>
#include <vector>

#include "workload.h"

namespace bench {

/// What clients should end with, worked out with no Mayfly, at the precision of the wire.
class Truth {
 public:
  explicit Truth(const Scenario& scenario);

  /// In the measured ticks, as the peers' harnesses count them: each moved entity that a client sees, even one that has
  /// just come into view.
  [[nodiscard]] std::uint64_t updates_of(int client) const { return updates_[client]; }
  [[nodiscard]] bool is_held_by(const mayfly::World& world, int client) const;

 private:
  void round_positions(const Workload& workload);
  void count_sightings();
  [[nodiscard]] bool sees(int client, const mayfly::Position& position) const;

  const Scenario& scenario_;
  std::vector<mayfly::Position> positions_;
  std::vector<std::uint64_t> updates_;
};

}  // namespace bench
