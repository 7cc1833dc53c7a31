#include "mayfly/gameplay/motion.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "mayfly/gameplay/collision.h"
#include "travelled.h"

namespace mayfly {
namespace {

double within_one_turn(double radians) {
  constexpr double turn = 2 * std::numbers::pi;
  if (radians >= 0 && radians < turn) return radians;
  const double wrapped = radians - turn * std::floor(radians / turn);
  return wrapped >= turn ? 0 : std::max(wrapped, 0.0);
}

}  // namespace

void MotionSystem::update(World& world, const Frame& frame) {
  const double dt = frame.dt.count();
  const bool has_gravity_changed =
      std::exchange(last_gravity_, options_.gravity).value_or(options_.gravity) != options_.gravity;
  for (auto [entity, transform, motion] : world.query<Write<Transform>, Write<Motion>>()) {
    Vec2 acceleration = motion.acceleration;
    if (world.has<Body>(entity)) {
      Body& body = world.write<Body>(entity);
      if (has_gravity_changed && body.use_gravity) body.sleeping = false;
      if (follow_sleep(body, motion, frame.dt)) continue;
      if (body.type == BodyType::Active && body.use_gravity) acceleration += options_.gravity;
    }
    const Vec2 step = motion.velocity * dt + acceleration * (dt * dt / 2);
    transform.position += step;
    motion.velocity += acceleration * dt;

    const double spin_up = motion.inertia > 0 ? motion.torque / motion.inertia : 0;
    transform.rotation = within_one_turn(transform.rotation + motion.angular_velocity * dt + spin_up * dt * dt / 2);
    motion.angular_velocity += spin_up * dt;
    transform.scale += motion.growth * dt;
    if (step != Vec2{} && world.has<Collider>(entity)) world.add(entity, detail::Travelled{step});
  }
}

bool MotionSystem::follow_sleep(Body& body, Motion& motion, Seconds dt) const {
  const bool is_driven = motion.acceleration != Vec2{} || motion.torque != 0 || motion.growth != Vec2{};
  // still_for is max() while a body sleeps. That distinguishes it from a body whose `sleeping` the game has just set.
  if (body.still_for == Seconds::max()) {
    if (body.sleeping && !is_driven && motion.velocity == Vec2{} && motion.angular_velocity == 0) return true;
    body.sleeping = false;
    body.still_for = {};
    return false;
  }
  if (!body.sleeping) {
    const bool is_still =
        body.can_sleep && body.type == BodyType::Active && !is_driven &&
        std::max(glm::length(motion.velocity), std::abs(motion.angular_velocity)) < options_.sleep_speed;
    body.still_for = is_still ? body.still_for + dt : Seconds{};
    if (!is_still || body.still_for < options_.sleep_after) return false;
  }
  body.sleeping = true;
  body.still_for = Seconds::max();
  motion = {.inertia = motion.inertia};
  return true;
}

}  // namespace mayfly
