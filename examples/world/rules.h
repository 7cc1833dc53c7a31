#pragma once

#include <cmath>
#include <numbers>

#include "world.mayfly.h"

namespace roam {

inline constexpr double world_size = 600;
inline constexpr int merchant_count = 100;
inline constexpr int tree_count = 36;
inline constexpr int starting_coins = 1000;

/// Walks straight on, and turns at the world's edge.
inline void walk(mayfly::Position& position, double& angle, mayfly::Seconds time) {
  constexpr double speed = 60;
  position.x += speed * time.count() * std::cos(angle);
  position.y += speed * time.count() * std::sin(angle);
  if ((position.x < 0 && std::cos(angle) < 0) || (position.x > world_size && std::cos(angle) > 0))
    angle = std::numbers::pi - angle;
  if ((position.y < 0 && std::sin(angle) < 0) || (position.y > world_size && std::sin(angle) > 0)) angle = -angle;
}

}  // namespace roam
