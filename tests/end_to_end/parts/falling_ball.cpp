// Uses each optional part of an installed Mayfly, so that a header or a dependency that is not exported shows.
#include <mayfly/debug.h>
#include <mayfly/gameplay.h>
#include <mayfly/sdl.h>

#include <iostream>

int main() {
  using namespace mayfly;
  const auto window = SdlWindow::open({.width = 64, .height = 64, .vsync = false});
  if (!window) {
    std::cerr << window.error().message << '\n';
    return 1;
  }
  Scene scene;
  scene.add_system<MotionSystem>(MotionOptions{.gravity = {0, 10}});
  scene.add_system<CollisionSystem>();
  scene.add_system<GraphicsSystem>(scene, **window);
  World& world = scene.world();
  world.create_local(Transform{{0, 3}}, Collider{Rect{{10, 2}}});
  const Entity ball =
      world.create_local(Transform{}, Motion{}, Body{}, Collider{Circle{1}}, Graphics{.drawings = {{Circle{1}}}});
  for (int frame = 0; frame < 50; ++frame) scene.step(TimePoint{} + frame * std::chrono::milliseconds{20});
  std::cout << "The ball rests at " << world.get<Transform>(ball).position.y << ".\n";
}
