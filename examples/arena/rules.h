#pragma once

#include <mayfly/common.h>

#include <cmath>

#include "arena.mayfly.h"

// What the server and the clients agree on. Distances are in metres, on the x-z plane.
namespace arena {

inline constexpr double half_width = 25;
inline constexpr double run_speed = 8;
inline constexpr double npc_speed = 2;
inline constexpr double reach = 2;
inline constexpr double player_radius = 0.7;
/// No entity moves this far in one tick, except by teleporting.
inline constexpr double teleport_distance = 3;
inline constexpr double weapon_range = 12;
/// Tracers from further away are not sent.
inline constexpr double tracer_range = 14;
inline constexpr double rocket_speed = 20;
inline constexpr double blast_radius = 2;
inline constexpr double car_speed = 14;
inline constexpr double car_radius = 1.6;
inline constexpr int full_health = 100;

inline constexpr mayfly::Seconds reload_time{0.5};
inline constexpr mayfly::Seconds rocket_reload_time{1.5};
inline constexpr mayfly::Seconds respawn_time{1};
inline constexpr mayfly::Seconds placing_time{0.5};
inline constexpr mayfly::Seconds tracer_time{0.2};
/// How long a new carrier is safe from having the flag snatched.
inline constexpr mayfly::Seconds grip_time{1};

inline double distance(const mayfly::Position& from, const mayfly::Position& to) {
  return std::hypot(to.x - from.x, to.z - from.z);
}

inline Match::Phase phase_of(const mayfly::World& world) {
  const auto matches = world.query<Match>();
  return matches.empty() ? Match::Phase::WAITING : std::get<1>(*matches.begin()).phase;
}

/// Null unless the entity is a player who is not down.
inline const mayfly::Position* standing_at(const mayfly::World& world, mayfly::Entity player) {
  return world.alive(player) && world.has<Health>(player) ? world.find<mayfly::Position>(player) : nullptr;
}

}  // namespace arena
