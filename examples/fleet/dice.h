#pragma once

#include <mayfly/server.h>

#include <optional>
#include <random>

namespace fleet {

// Plays one match: each player rolls a die, and the highest wins.
class Dice : public mayfly::System {
 public:
  explicit Dice(mayfly::Server& room) : room_(room), random_(room.seed()) {}

  void initialize(mayfly::World& world) override;
  void update(mayfly::World& world, const mayfly::Frame& frame) override;

 private:
  int roll_for(mayfly::World& world, mayfly::Entity player);
  void settle(mayfly::World& world);

  mayfly::Server& room_;
  std::mt19937_64 random_;
  mayfly::Entity match_;
  std::optional<mayfly::Seconds> first_roll_at_;
};

}  // namespace fleet
