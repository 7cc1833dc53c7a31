#pragma once

#include <mayfly/common.h>

#include <cstdint>
#include <random>

namespace arena {

/// Plays the player that this client steers: it runs for the flag, or away with it, and shoots whoever is nearest.
class Bot final : public mayfly::System {
 public:
  explicit Bot(std::uint32_t seed) : random_(seed) {}

  void update(mayfly::World& world, const mayfly::Frame& frame) override;

 private:
  /// Returns where to run.
  mayfly::Position go_for_flag(mayfly::World& world, mayfly::Entity me, const mayfly::Position& here);
  static void shoot_nearest(mayfly::World& world, mayfly::Entity me, const mayfly::Position& here);

  std::mt19937 random_;
  mayfly::Seconds next_decision_{};
};

}  // namespace arena
