#pragma once

#include <mayfly/gameplay.h>
#include <mayfly/timeline/input.h>

#include <functional>
#include <optional>

#include "rules.h"

// The code that the server and a predicting client must share.
namespace arena {

inline constexpr std::uint32_t wall_category = 1;
inline constexpr mayfly::Collider player_collider{.figure = mayfly::Circle{player_radius}, .group = {.category = 2}};

inline mayfly::Vec2 on_ground(const auto& place) { return {place.x, place.z}; }
inline mayfly::Position position_at(mayfly::Vec2 place) { return {.x = place.x, .z = place.y}; }
inline mayfly::Vec3 to_vec3(mayfly::Vec2 vector) {
  return {.x = static_cast<float>(vector.x), .z = static_cast<float>(vector.y)};
}

/// The rotation that turns the x axis to this direction on the ground.
inline mayfly::Quat facing(mayfly::Vec2 direction) {
  return mayfly::rotation_about({.y = 1}, -std::atan2(direction.y, direction.x));
}
/// Clamps the length to 1. Client input is untrusted, and may be huge or not finite.
mayfly::Vec2 at_most_one(mayfly::Vec2 vector);

/// Adds collision to a peer, and gives each Wall a collider as it arrives.
const mayfly::CollisionSystem& add_walls(mayfly::Scene& scene);

/// The step function of a player.
struct Movement {
  using Fire = std::function<void(mayfly::World& world, const mayfly::Ray& shot, double view_tick)>;

  void operator()(const mayfly::InputStep& step, const Input& input, mayfly::Position& position,
                  mayfly::Rotation& rotation, mayfly::Parent& seat, Weapon& weapon) const;

  const mayfly::CollisionSystem& walls;
  /// May be empty. The shooter is the ray's `ignore` entity.
  Fire fire;
};

/// Where a shot ends, and the player that it hits, if any. `seen_at` returns where the shooter saw a player.
mayfly::RayHit follow_shot(const mayfly::World& world, const mayfly::CollisionSystem& walls, const mayfly::Ray& shot,
                           const std::function<std::optional<mayfly::Position>(mayfly::Entity)>& seen_at);

}  // namespace arena
