#include "bot.h"

#include "car.h"

namespace arena {

using mayfly::Entity;
using mayfly::Vec2;
using mayfly::World;

Input Bot::operator()(World& world, Entity me) {
  input_.fire = input_.launch = input_.board = false;
  const std::optional<mayfly::Position> shown = shown_at(world, me);
  if (phase_of(world) != Match::Phase::PLAYING || !world.has<Health>(me) || !shown) return {};
  if (--inputs_until_decision_ > 0) return input_;
  inputs_until_decision_ = std::uniform_int_distribution(5, 15)(random_);

  const Vec2 here = on_ground(*shown);
  const Vec2 goal = go_for_flag(world, me, here);
  const std::optional<Vec2> target = pick_target(world, me, here);
  constexpr double unsteadiness = 1.2;
  input_ = {.run = to_vec3(find_way(here, goal)),
            .target = to_vec3(target ? *target + somewhere(unsteadiness) : goal),
            .fire = target.has_value(),
            .launch = target.has_value(),
            .board = wants_to_board(world, me, *shown)};
  return input_;
}

bool Bot::wants_to_board(const World& world, Entity me, const mayfly::Position& here) {
  constexpr double chance_to_leave = 0.05;
  if (mayfly::parent_of(world, me)) return std::bernoulli_distribution(chance_to_leave)(random_);
  constexpr double chance_to_get_in = 0.3;
  for (auto [car, there] : world.query<mayfly::Position, mayfly::With<Car>>()) {
    if (distance(here, there) < boarding_range) return std::bernoulli_distribution(chance_to_get_in)(random_);
  }
  return false;
}

Vec2 Bot::go_for_flag(World& world, Entity me, Vec2 here) {
  for (auto [entity, flag, there] : world.query<Flag, mayfly::Position>()) {
    if (flag.carrier == world.id_of(me)) continue;
    if (glm::distance(here, on_ground(there)) <= reach) world.request<Snatch>(entity, {world.id_of(me)}, {.from = me});
    return on_ground(there) + somewhere(reach);
  }
  return somewhere(half_width);
}

Vec2 Bot::find_way(Vec2 here, Vec2 goal) const {
  constexpr double look_ahead = 3;
  for (const double turn : {0.0, 0.8, 1.6, -0.8, -1.6}) {
    const Vec2 way = mayfly::rotated(glm::normalize(goal - here), turn);
    if (walls_.slide(player_collider, {here}, way * look_ahead).contacts.empty()) return way;
  }
  return here - goal;
}

std::optional<Vec2> Bot::pick_target(const World& world, Entity me, Vec2 here) const {
  std::optional<Vec2> target;
  for (auto [other, shown] : world.query<mayfly::Interpolated<mayfly::Position>, mayfly::With<Health>>()) {
    const Vec2 there = on_ground(shown.value);
    const bool is_nearest = glm::distance(here, there) < (target ? glm::distance(here, *target) : weapon_range);
    if (other != me && is_nearest && !walls_.cast_ray({here, there, wall_category})) target = there;
  }
  return target;
}

Vec2 Bot::somewhere(double within) {
  std::uniform_real_distribution coordinate(-within, within);
  return {coordinate(random_), coordinate(random_)};
}

}  // namespace arena
