#pragma once

#include <array>

#include "movement.h"

namespace arena {

/// The driver's comes first.
inline constexpr std::array<mayfly::Vec3, 2> car_seats{{{.x = 0.7F}, {.x = -0.7F}}};
inline constexpr double boarding_range = 3;

/// The part of a player's step that boards, drives and leaves a car. Returns whether the player is in one.
bool ride(const mayfly::InputStep& step, const Input& input, const mayfly::CollisionSystem& walls,
          mayfly::Position& position, mayfly::Parent& seat);

}  // namespace arena
