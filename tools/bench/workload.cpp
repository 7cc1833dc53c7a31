#include "workload.h"

#include <cmath>
#include <cstdint>
#include <numbers>

namespace bench {
namespace {

constexpr double crowd_width = 10;
constexpr double teleport_chance = 0.01;

/// From 0 to 1, by the lowbias32 hash.
double unit(std::uint32_t seed) {
  seed = (seed ^ seed >> 16U) * 0x7feb352dU;
  seed = (seed ^ seed >> 15U) * 0x846ca68bU;
  return (seed ^ seed >> 16U) / 0x1p32;
}

/// Mirrors a coordinate that has passed a wall.
bool bounce(double& coordinate, double low, double high) {
  if (coordinate >= low && coordinate <= high) return false;
  coordinate = 2 * (coordinate < low ? low : high) - coordinate;
  return true;
}

}  // namespace

Walk::Walk(const Scenario& scenario)
    : stride_(scenario.stride),
      world_size_(1000 * std::sqrt(scenario.scale)),
      crowd_size_(scenario.unkind == "crowd" ? scenario.clients : 0),
      teleports_(scenario.unkind == "teleports") {}

Walker Walk::start(int entity) const {
  const auto [low, high] = walls_of(entity);
  const std::uint32_t seed = static_cast<std::uint32_t>(entity) * 4;
  return {static_cast<float>(low + (high - low) * unit(seed)), static_cast<float>(low + (high - low) * unit(seed + 1)),
          2 * std::numbers::pi * unit(seed + 2), 2 + 6 * unit(seed + 3)};
}

void Walk::step(Walker& walker, int entity, int tick) const {
  const auto [low, high] = walls_of(entity);
  const std::uint32_t seed = static_cast<std::uint32_t>(entity) * 65537 + tick;
  double heading = walker.heading + 0.1 * (2 * unit(seed) - 1);
  const double distance = walker.speed * std::chrono::duration<double>(tick_period).count();
  double x = walker.x + distance * std::cos(heading);
  double z = walker.z + distance * std::sin(heading);
  if (teleports_ && unit(~seed) < teleport_chance) {
    x = world_size_ * unit(seed * 3);
    z = world_size_ * unit(seed * 5);
  }
  if (bounce(x, low, high)) heading = std::numbers::pi - heading;
  if (bounce(z, low, high)) heading = -heading;
  walker = {static_cast<float>(x), static_cast<float>(z), heading, walker.speed};
}

Walk::Walls Walk::walls_of(int entity) const {
  return entity < crowd_size_ ? Walls{world_size_ / 2, world_size_ / 2 + crowd_width} : Walls{0, world_size_};
}

Workload::Workload(const Scenario& scenario) : Walk(scenario), stride_(scenario.stride) {
  for (int entity = 0; entity < scenario.entities; ++entity) walkers_.push_back(start(entity));
}

[[gnu::flatten]] void Workload::step(int tick) {
  for (int entity = first_mover(tick); entity < std::ssize(walkers_); entity += stride_) {
    Walk::step(walkers_[entity], entity, tick);
  }
}

}  // namespace bench
