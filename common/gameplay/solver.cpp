#include "solver.h"

#include <algorithm>
#include <ranges>
#include <tuple>

namespace mayfly::detail {
namespace {

constexpr int max_passes = 8;

/// Removes the velocity along `normal`. The body may still follow a receding obstacle, such as a descending lift.
void stop_against(ColliderState& body, Vec2 normal, Vec2 obstacle_velocity = {}) {
  const double allowed = std::max(glm::dot(obstacle_velocity, normal), 0.0);
  body.velocity -= normal * std::max(glm::dot(body.velocity, normal) - allowed, 0.0);
}

void note_blocked(ColliderState& body, Vec2 direction) {
  if (body.blocked_directions[0] != direction) body.blocked_directions = {direction, body.blocked_directions[0]};
}

bool resists(const ColliderState& body, Vec2 direction) {
  constexpr double head_on = -0.9;
  return body.is_asleep ||
         std::ranges::any_of(body.blocked_directions, [&](Vec2 held) { return glm::dot(held, direction) < head_on; });
}

bool could_pass_through(const ColliderState& first, const ColliderState& second, Vec2 relative_step) {
  return glm::length(relative_step) > first.hull.inner_radius + second.hull.inner_radius;
}

std::optional<Impact> meet_on_the_way(const ColliderState& first, const ColliderState& second, Vec2 relative_step) {
  if (!could_pass_through(first, second, relative_step)) return std::nullopt;
  return sweep(first.hull.at(first.start), relative_step, second.hull.at(second.start));
}

}  // namespace

void Solver::solve() {
  find_pairs();
  stop_fast_pairs();
  for (ColliderState* body : space_.occupants()) {
    if (body->type != BodyType::Active) continue;
    const Vec2 step = body->step();
    body->hull.position = body->start;
    move(*body, step);
  }
  separate_pairs();
  for (ColliderState* body : space_.occupants()) {
    if (body->type == BodyType::Active) space_.update_proxy(*body);
  }
  for (const ColliderState* body : space_.occupants()) {
    if (body->type == BodyType::Passive) sense(*body);
  }
}

void Solver::find_pairs() {
  pairs_.clear();
  for (ColliderState* body : space_.occupants()) {
    if (body->type != BodyType::Active || body->is_asleep) continue;
    const Bounds path = body->hull.bounds().swept(-body->step());
    space_.each_near(body, Space::Layer::Others, body->collider.group, path, [&](ColliderState& other) {
      const bool finds_it_too = !other.is_asleep && other.entity < body->entity;
      if (other.type != BodyType::Active || finds_it_too) return;
      const Vec2 middle = body->hull.position + other.hull.position;
      pairs_.push_back({middle.x + middle.y, body, &other});
    });
  }
  // Sort along any row or stack, so that one pass carries a push from end to end.
  std::ranges::sort(pairs_, {},
                    [](const Pair& pair) { return std::tuple(pair.order, pair.first->entity, pair.second->entity); });
}

void Solver::stop_fast_pairs() {
  stops_.clear();
  for (const auto& [order, first, second] : pairs_) {
    if (!could_pass_through(*first, *second, first->step() - second->step())) continue;
    const Vec2 firsts = step_among_walls(*first);
    const Vec2 seconds = step_among_walls(*second);
    const std::optional<Impact> impact = meet_on_the_way(*first, *second, firsts - seconds);
    if (!impact) continue;
    stops_.emplace_back(first, firsts * impact->fraction);
    stops_.emplace_back(second, seconds * impact->fraction);
  }
  for (const auto& [body, step] : stops_) {
    if (glm::length(step) < glm::length(body->step())) body->hull.position = body->start + step;
  }
}

Vec2 Solver::step_among_walls(const ColliderState& body) {
  Hull hull = body.hull.at(body.start);
  slider_.slide(&body, hull, body.collider.group, body.step());
  // A body that merely presses on a floor keeps its full step, or it would lose the contact.
  const bool is_held_back = glm::distance(hull.position, body.hull.position) > hull.inner_radius;
  return is_held_back ? hull.position - body.start : body.step();
}

void Solver::move(ColliderState& body, Vec2 step) {
  for (const auto& [wall, overlap] : slider_.slide(&body, body.hull, body.collider.group, step)) {
    stop_against(body, overlap.normal, wall->velocity);
    note_blocked(body, -overlap.normal);
    tracker_.note(body, *wall, overlap);
  }
}

void Solver::separate_pairs() {
  bool has_pushed = true;
  for (int pass = 0; pass < max_passes && std::exchange(has_pushed, false); ++pass) {
    for (const Pair& pair : pairs_) has_pushed = separate(*pair.first, *pair.second) || has_pushed;
    std::ranges::reverse(pairs_);
  }
}

bool Solver::separate(ColliderState& first, ColliderState& second) {
  const std::optional<Overlap> overlap = find_overlap(first.hull, second.hull);
  if (!overlap) return false;
  const Vec2 normal = overlap->normal;
  tracker_.note(first, second, *overlap);
  stop_against(first, normal);
  stop_against(second, -normal);

  // Halves would let a stack sink into itself, so one that has its back to a wall acts as a wall.
  const bool first_resists = resists(first, -normal);
  const bool second_resists = resists(second, normal);
  double firsts_share = 0.5;
  if (second.is_asleep || (second_resists && !first_resists)) {
    firsts_share = 1;
    note_blocked(first, -normal);
  } else if (first_resists && !second_resists) {
    firsts_share = 0;
    note_blocked(second, normal);
  }
  if (firsts_share != 0) move(first, -normal * (overlap->depth * firsts_share));
  if (firsts_share != 1) move(second, normal * (overlap->depth * (1 - firsts_share)));
  return true;
}

void Solver::sense(const ColliderState& passive) {
  const auto test = [&](const ColliderState& other) {
    const bool finds_it_too = other.type == BodyType::Passive && other.entity < passive.entity;
    if (finds_it_too) return;
    if (const std::optional<Overlap> overlap = find_overlap(passive.hull, other.hull)) {
      tracker_.note(passive, other, *overlap);
    } else if (const std::optional<Impact> impact = meet_on_the_way(passive, other, passive.step() - other.step());
               impact && impact->fraction > 0) {
      tracker_.note(passive, other, {impact->normal, 0});
    }
  };
  const Bounds path = passive.hull.bounds().swept(-passive.step());
  for (const Space::Layer layer : {Space::Layer::Walls, Space::Layer::Others})
    space_.each_near(&passive, layer, passive.collider.group, path, test);
}

}  // namespace mayfly::detail
