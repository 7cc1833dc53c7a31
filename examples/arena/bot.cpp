#include "bot.h"

#include <algorithm>

#include "rules.h"

namespace arena {

using mayfly::Entity;
using mayfly::Position;
using mayfly::With;
using mayfly::World;

void Bot::update(World& world, const mayfly::Frame& frame) {
  if (phase_of(world) != Match::Phase::PLAYING || frame.time < next_decision_) return;
  next_decision_ = frame.time + mayfly::Seconds{std::uniform_real_distribution(0.1, 0.3)(random_)};

  for (auto [me, steering, here] : world.query<mayfly::Write<Steering>, Position, With<Health>>()) {
    const Position goal = go_for_flag(world, me, here);
    const double length = std::max(1.0, distance(here, goal));
    steering = {static_cast<float>((goal.x - here.x) / length), static_cast<float>((goal.z - here.z) / length)};
    shoot_nearest(world, me, here);
  }
}

Position Bot::go_for_flag(World& world, Entity me, const Position& here) {
  for (auto [entity, flag, there] : world.query<Flag, Position>()) {
    if (flag.carrier == world.id_of(me)) continue;
    if (distance(here, there) <= reach) world.request<Snatch>(entity, {world.id_of(me)}, {.from = me});
    return there;
  }
  std::uniform_real_distribution anywhere(-half_width, half_width);
  return {.x = anywhere(random_), .z = anywhere(random_)};
}

void Bot::shoot_nearest(World& world, Entity me, const Position& here) {
  Entity target;
  double nearest = weapon_range;
  for (auto [other, there] : world.query<Position, With<Health>>()) {
    if (other == me || distance(here, there) >= nearest) continue;
    nearest = distance(here, there);
    target = other;
  }
  if (target) world.request<Shoot>(me, {world.id_of(target)}, {.from = me});
}

}  // namespace arena
