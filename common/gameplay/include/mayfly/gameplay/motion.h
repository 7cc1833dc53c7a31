#pragma once

#include <cstdint>
#include <optional>

#include "mayfly/frame/system.h"
#include "mayfly/gameplay/transform.h"

namespace mayfly {

/// Rates are per second, and angles are in radians.
struct Motion {
  Vec2 velocity{};
  Vec2 acceleration{};
  double angular_velocity{};
  double torque{};
  /// Torque does nothing unless this is positive.
  double inertia{1};
  /// The rate at which the scale changes.
  Vec2 growth{};
};

enum class BodyType : std::uint8_t {
  /// Has no contacts, and rays miss it.
  PreventCollision,
  /// Has contacts, but neither pushes nor is pushed: a trigger or a pick-up.
  Passive,
  /// Falls, and is pushed out of Active and Fixed bodies.
  Active,
  /// Pushes, and is never pushed. Two Fixed bodies have no contact.
  Fixed,
};

struct Body {
  BodyType type{BodyType::Active};
  bool use_gravity{true};
  /// Lets an Active body fall asleep when it has been still for a while.
  bool can_sleep{};
  /// Setting this stops the body. The body wakes when it is given a velocity or an acceleration, when something hits
  /// it, or when its support moves or is removed.
  bool sleeping{};
  /// Maintained by MotionSystem.
  Seconds still_for{};
};

struct MotionOptions {
  Vec2 gravity{};
  /// A body counts as still below this speed, both in units per second and in radians per second.
  double sleep_speed{0.05};
  Seconds sleep_after{0.5};
  double priority{priority::higher};
};

/// Moves each Transform by its Motion, exactly for a constant acceleration, and keeps the rotation in [0, 2 pi).
class MotionSystem final : public System {
 public:
  explicit MotionSystem(MotionOptions options = {}) : System({.priority = options.priority}), options_(options) {}

  /// A change wakes the bodies that use gravity.
  void set_gravity(Vec2 gravity) { options_.gravity = gravity; }

  void update(World& world, const Frame& frame) override;

 private:
  /// Updates the body's sleep state, and returns whether it is asleep.
  bool follow_sleep(Body& body, Motion& motion, Seconds dt) const;

  MotionOptions options_;
  std::optional<Vec2> last_gravity_;
};

}  // namespace mayfly
