#include <mayfly/common.h>
#include <mayfly/gameplay.h>

#include <chrono>

#include "game.mayfly.h"

namespace game::gameplay_page {

using namespace std::chrono_literals;

struct Coin {};

void pay(mayfly::Entity collector);

void drop_a_ball(mayfly::Scene& scene) {
  scene.add_system<mayfly::MotionSystem>(mayfly::MotionOptions{.gravity = {0, 9.8}});
  scene.add_system<mayfly::CollisionSystem>();

  const mayfly::Collider ground{mayfly::Rect{{50, 1}}};
  const mayfly::Collider ball{mayfly::Circle{0.5}};
  scene.world().create_local(mayfly::Transform{.position = {0, 10}}, ground);
  scene.world().create_local(mayfly::Transform{}, mayfly::Motion{.velocity = {3, 0}}, mayfly::Body{}, ball);
}

struct PublishPositions : mayfly::System {
  void postupdate(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
    for (auto [entity, transform, position] : world.query<mayfly::Transform, mayfly::Write<mayfly::Position>>())
      position = {.x = transform.position.x, .z = transform.position.y};
  }
};

void collect_coins(mayfly::World& world) {
  for (auto [coin, starts] : world.query<mayfly::CollisionStarts, mayfly::With<Coin>>())
    for (const mayfly::Contact& contact : starts) pay(contact.other);
}

void open_door(mayfly::World& world, mayfly::Entity door) {
  const mayfly::TweenOptions bouncing{.duration = 500ms, .easing = mayfly::ease::out<mayfly::ease::bounce>};
  mayfly::tween(world, door, &mayfly::Transform::position, {4, 0}, bouncing);
}

}  // namespace game::gameplay_page
