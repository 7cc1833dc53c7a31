#pragma once

#include <cstdint>
#include <random>

#include "player_systems.h"

namespace arena {

/// Produces a bot's inputs. It runs for the flag, or away with it, shoots at the nearest player in sight, and sometimes
/// takes a ride.
class Bot {
 public:
  Bot(const mayfly::CollisionSystem& walls, std::uint32_t seed) : walls_(walls), random_(seed) {}

  Input operator()(mayfly::World& world, mayfly::Entity me);

 private:
  /// Whether to get into a car, or out of it.
  bool wants_to_board(const mayfly::World& world, mayfly::Entity me, const mayfly::Position& here);
  /// Returns where to run.
  mayfly::Vec2 go_for_flag(mayfly::World& world, mayfly::Entity me, mayfly::Vec2 here);
  /// Returns the direction to take.
  [[nodiscard]] mayfly::Vec2 find_way(mayfly::Vec2 here, mayfly::Vec2 goal) const;
  [[nodiscard]] std::optional<mayfly::Vec2> pick_target(const mayfly::World& world, mayfly::Entity me,
                                                        mayfly::Vec2 here) const;
  mayfly::Vec2 somewhere(double within);

  const mayfly::CollisionSystem& walls_;
  std::mt19937 random_;
  int inputs_until_decision_ = 0;
  Input input_;
};

}  // namespace arena
