#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "mayfly/gameplay.h"
#include "support/seeds.h"
#include "world/frame_hooks.h"

namespace mayfly {

using namespace std::chrono_literals;

MATCHER_P2(IsNear, expected, tolerance, "") {
  *result_listener << "which is " << arg.x << ", " << arg.y;
  return glm::distance(arg, Vec2(expected)) <= tolerance;
}

inline auto is_at(double x, double y, double tolerance = 1e-9) { return IsNear(Vec2(x, y), tolerance); }

/// A scene with the gameplay systems, whose frames are as long as a test says.
class Yard : detail::FrameHooks {
 public:
  explicit Yard(Vec2 gravity = {}) {
    motions.set_gravity(gravity);
    scene.add_system<TweenSystem>();
    scene.add_system<Looker>(*this);
  }

  /// `look` runs after the systems in each frame.
  void run(int frames, std::function<void()> look = {}, Seconds dt = 20ms) {
    look_ = std::move(look);
    dt_ = dt;
    for (int frame = 0; frame < frames && !::testing::Test::HasFatalFailure(); ++frame) scene.step(now_ += 20ms);
  }

  Entity wall(Vec2 at, Figure figure, double rotation = 0) {
    return world.create_local(Transform{at, rotation}, Collider{figure});
  }
  Entity body(Vec2 at, Figure figure, Vec2 velocity = {}, Body body = {}) {
    return world.create_local(Transform{at}, Collider{figure}, Motion{velocity}, body);
  }

  [[nodiscard]] Vec2 position(Entity entity) const { return world.get<Transform>(entity).position; }
  [[nodiscard]] Vec2 velocity(Entity entity) const { return world.get<Motion>(entity).velocity; }
  [[nodiscard]] bool sleeps(Entity entity) const { return world.get<Body>(entity).sleeping; }

  template <class List>
  [[nodiscard]] std::vector<Contact> contacts(Entity entity) const {
    const List* list = world.find<List>(entity);
    return list != nullptr ? std::vector(list->begin(), list->end()) : std::vector<Contact>{};
  }

  Scene scene = detail::SceneAccess::make({}, *this);
  World& world = scene.world();
  MotionSystem& motions = scene.add_system<MotionSystem>();
  CollisionSystem& collisions = scene.add_system<CollisionSystem>();

 private:
  struct Looker : System {
    explicit Looker(Yard& owner) : yard(owner) {}
    void update(World&, const Frame&) override {
      if (yard.look_) yard.look_();
    }
    Yard& yard;
  };

  void keep_alive() override {}
  void receive(Frame& frame) override { frame.dt = dt_; }
  void send() override {}
  detail::FramePacer* pacer() override { return nullptr; }

  std::function<void()> look_;
  Seconds dt_{};
  TimePoint now_{};
};

inline double between(Dice& dice, double least, double most) {
  return least + (most - least) * dice.below(1'000'001) / 1e6;
}

inline Figure any_figure(Dice& dice, double size) {
  const double width = size * between(dice, 0.2, 1);
  if (dice.one_in(3)) return Circle{width / 2};
  if (dice.one_in(2)) return Rect{{width, size * between(dice, 0.2, 1)}};
  return Polygon::make({{-width / 2, -size / 3}, {width / 2, -size / 4}, {0, size / 2}}).value();
}

}  // namespace mayfly
