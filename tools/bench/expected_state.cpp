#include "expected_state.h"

#include <bench.mayfly.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace bench {

using mayfly::Position;

ExpectedState::ExpectedState(const Scenario& scenario)
    : scenario_(scenario), positions_(scenario.entities), updates_(scenario.clients) {
  Workload workload(scenario);
  for (int tick = 0; tick < scenario.all_ticks(); ++tick) {
    workload.step(tick);
    if (tick < warm_up_ticks || scenario.radius == 0) continue;
    round_positions(workload);
    count_visible();
  }
  round_positions(workload);
  if (scenario.radius == 0)
    std::ranges::fill(updates_, std::uint64_t{1} * scenario.entities / scenario.stride * scenario.ticks);
}

bool ExpectedState::is_held_by(const mayfly::World& world, int client) const {
  std::vector<bool> found(positions_.size());
  for (auto [entity, position, unit] : world.query<Position, Unit>()) {
    const int index = std::stoi(unit.name.substr(1));
    // A writer keeps its own value unrounded.
    const bool is_own = index == client && scenario_.is_written_by_client(index);
    if (!is_own && position != positions_.at(index)) return false;
    const Score* score = world.find<Score>(entity);
    if ((score != nullptr) != (scenario_.owner_only && index == client)) return false;
    if (score != nullptr && score->points != client + scenario_.all_ticks() - 1) return false;
    if (found[index] || unit != Unit{full_health, "e" + std::to_string(index)}) return false;
    found[index] = true;
  }
  for (std::size_t entity = 0; entity < found.size(); ++entity) {
    if (found[entity] != sees(client, positions_[entity])) return false;
  }
  return true;
}

void ExpectedState::round_positions(const Workload& workload) {
  const auto rounded = [this](double value) { return scenario_.exact ? value : std::round(value / 0.01) / 100; };
  std::ranges::transform(workload.walkers(), positions_.begin(), [&](const Walker& walker) {
    return Position{.x = rounded(walker.x), .z = rounded(walker.z)};
  });
}

void ExpectedState::count_visible() {
  std::vector<Position> by_x = positions_;
  std::ranges::sort(by_x, {}, &Position::x);

  for (int client = 0; client < scenario_.clients; ++client) {
    const auto from = [&](double offset) {
      return std::ranges::lower_bound(by_x, positions_[client].x + offset, {}, &Position::x);
    };
    updates_[client] += std::count_if(from(-scenario_.radius - 1), from(scenario_.radius + 1),
                                      [&](const Position& position) { return sees(client, position); });
  }
}

bool ExpectedState::sees(int client, const Position& position) const {
  const double x = position.x - positions_[client].x;
  const double z = position.z - positions_[client].z;
  return scenario_.radius == 0 || x * x + z * z <= scenario_.radius * scenario_.radius;
}

}  // namespace bench
