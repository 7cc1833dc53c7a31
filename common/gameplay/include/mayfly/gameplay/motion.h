#pragma once

#include <cstdint>
#include <optional>

#include "mayfly/frame/system.h"
#include "mayfly/gameplay/transform.h"

namespace mayfly {

/// Rates are for a second, and angles in radians.
struct Motion {
  Vec2 velocity{};
  Vec2 acceleration{};
  double angular_velocity{};
  double torque{};
  /// Torque does nothing unless this is positive.
  double inertia{1};
  /// Added to the scale.
  Vec2 growth{};
};

enum class BodyType : std::uint8_t {
  /// It has no contacts, and rays miss it.
  PreventCollision,
  /// It has contacts, but neither pushes nor is pushed: a trigger or a pick-up.
  Passive,
  /// It falls, and is pushed out of Active and Fixed bodies.
  Active,
  /// It pushes and is never pushed. Two of them have no contact.
  Fixed,
};

struct Body {
  BodyType type{BodyType::Active};
  bool use_gravity{true};
  /// Lets an Active body fall asleep when it has been still for a while.
  bool can_sleep{};
  /// Setting it stops the body. It wakes when it is given a velocity or an acceleration, when something runs into it,
  /// and when what it rests on moves or goes.
  bool sleeping{};
  /// MotionSystem counts this.
  Seconds still_for{};
};

struct MotionOptions {
  Vec2 gravity{};
  /// A body is still below this speed, in units and in radians a second.
  double sleep_speed{0.05};
  Seconds sleep_after{0.5};
  double priority{priority::higher};
};

/// Moves each Transform by its Motion, exactly for a constant acceleration, and keeps the rotation in [0, 2 pi).
class MotionSystem final : public System {
 public:
  explicit MotionSystem(MotionOptions options = {}) : System({.priority = options.priority}), options_(options) {}

  /// A change wakes the bodies that it pulls on.
  void set_gravity(Vec2 gravity) { options_.gravity = gravity; }

  void update(World& world, const Frame& frame) override;

 private:
  /// Returns whether it is asleep.
  bool follow_sleep(Body& body, Motion& motion, Seconds dt) const;

  MotionOptions options_;
  std::optional<Vec2> last_gravity_;
};

}  // namespace mayfly
