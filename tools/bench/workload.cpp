#include "workload.h"

#include <cmath>
#include <numbers>

namespace bench {
namespace {

constexpr double world_size = 1000;

/// From 0 to 1, by the lowbias32 hash.
double unit(std::uint32_t seed) {
  seed = (seed ^ seed >> 16U) * 0x7feb352dU;
  seed = (seed ^ seed >> 15U) * 0x846ca68bU;
  return (seed ^ seed >> 16U) / 0x1p32;
}

/// Mirrors a coordinate that has passed a wall.
bool bounce(double& coordinate) {
  if (coordinate >= 0 && coordinate <= world_size) return false;
  coordinate = coordinate < 0 ? -coordinate : 2 * world_size - coordinate;
  return true;
}

}  // namespace

Workload::Workload(const Scenario& scenario) : stride_(scenario.stride) {
  for (std::uint32_t seed = 0; seed < static_cast<std::uint32_t>(scenario.entities) * 4; seed += 4) {
    walkers_.push_back({static_cast<float>(world_size * unit(seed)), static_cast<float>(world_size * unit(seed + 1)),
                        2 * std::numbers::pi * unit(seed + 2), 2 + 6 * unit(seed + 3)});
  }
}

void Workload::step(int tick) {
  for (auto index = static_cast<std::uint32_t>(first_mover(tick)); index < walkers_.size(); index += stride_) {
    Walker& walker = walkers_[index];
    double heading = walker.heading + 0.1 * (2 * unit(index * 65537 + tick) - 1);
    const double distance = walker.speed * std::chrono::duration<double>(tick_period).count();
    double x = walker.x + distance * std::cos(heading);
    double z = walker.z + distance * std::sin(heading);
    if (bounce(x)) heading = std::numbers::pi - heading;
    if (bounce(z)) heading = -heading;
    walker = {static_cast<float>(x), static_cast<float>(z), heading, walker.speed};
  }
}

}  // namespace bench
