#include "car.h"

#include <algorithm>

namespace arena {
namespace {

using mayfly::Entity;
using mayfly::InputStep;
using mayfly::Parent;
using mayfly::Position;
using mayfly::Rotation;
using mayfly::Vec2;

constexpr mayfly::Collider car_collider{.figure = mayfly::Circle{car_radius}, .group = player_collider.group};

/// No parent, if no car is near with a seat free.
Parent find_seat(const InputStep& step, const Position& position) {
  const mayfly::World& world = step.world();
  for (auto [car] : world.query<mayfly::With<Car>>()) {
    if (distance(position, *step.find<Position>(car)) > boarding_range) continue;
    for (const mayfly::Vec3& offset : car_seats) {
      const auto sits_there = [&](Entity rider) { return step.find<Parent>(rider)->offset == offset; };
      // The player outlives the car, and is not saved with it.
      if (std::ranges::none_of(mayfly::children_of(world, car), sits_there))
        return {.entity = world.id_of(car), .offset = offset, .own_lifetime = true};
    }
  }
  return {};
}

void drive(const InputStep& step, Entity car, Vec2 way, const mayfly::CollisionSystem& walls) {
  constexpr double acceleration = 12;
  constexpr double turn_rate = 3;
  auto* position = step.write<Position>(car);
  auto* rotation = step.write<Rotation>(car);
  auto* engine = step.write<Car>(car);
  if (position == nullptr || rotation == nullptr || engine == nullptr) return;

  const double dt = step.dt().count();
  Vec2 forward = on_ground(rotation->value * mayfly::Vec3{.x = 1});
  if (way != Vec2{}) {
    const double angle = std::atan2(forward.x * way.y - forward.y * way.x, glm::dot(forward, way));
    forward = mayfly::rotated(forward, std::clamp(angle, -turn_rate * dt, turn_rate * dt));
    rotation->value = facing(forward);
  }
  const double speed = engine->speed;
  engine->speed = static_cast<float>(
      std::clamp(glm::length(way) * car_speed, speed - 2 * acceleration * dt, speed + acceleration * dt));
  *position = position_at(walls.slide(car_collider, {on_ground(*position)}, forward * (engine->speed * dt)).position);
}

}  // namespace

bool ride(const InputStep& step, const Input& input, const mayfly::CollisionSystem& walls, Position& position,
          Parent& seat) {
  const Entity car = step.world().entity_with(seat.entity);
  if (!car) {
    if (input.board) seat = find_seat(step, position);
    return seat.entity.value != 0;
  }
  const bool drives = seat.offset == car_seats.front();
  if (input.board) {
    if (auto* engine = drives ? step.write<Car>(car) : nullptr) engine->speed = 0;
    // The player stays where the seat was.
    seat = {};
    return false;
  }
  if (drives) drive(step, car, at_most_one(on_ground(input.run)), walls);
  return true;
}

}  // namespace arena
