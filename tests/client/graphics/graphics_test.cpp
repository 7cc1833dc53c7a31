#include "common/gameplay/yard.h"
#include "ledger_renderer.h"

namespace mayfly {
namespace {

using ::testing::ElementsAre;

struct Drawn : ::testing::Test {
  void draw(Duration after = 20ms) { scene.step(now += after); }

  LedgerRenderer renderer;
  Scene scene;
  World& world = scene.world();
  GraphicsSystem& graphics = scene.add_system<GraphicsSystem>(scene, renderer);
  TimePoint now;
};

TEST_F(Drawn, LayersGoFromBackToFrontAndTheScreenIsLast) {
  const auto label = [&](const char* text, double z, bool on_screen = false) {
    return world.create_local(Transform{}, Graphics{.drawings = {{Text{text}}}, .z = z, .on_screen = on_screen});
  };
  label("score", -9, true);
  label("roof", 2);
  label("floor", -1);
  world.write<Graphics>(label("body", 0)).drawings.push_back({Text{"hat"}});
  label("odd", NAN);
  world.write<Graphics>(label("hidden", 0)).visible = false;
  draw();
  EXPECT_THAT(renderer.texts, ElementsAre("floor", "body", "hat", "odd", "roof", "score"));
  EXPECT_EQ(renderer.presented, 1);
}

TEST_F(Drawn, TheTransformAndTheCameraPlaceEachCorner) {
  world.create_local(Transform{{11, 20}, M_PI / 2, {2, 1}},
                     Graphics{.drawings = {{Sprite{.size = {2, 2}}, rgb(0xFF0000, 0.5F), {1, 0}}}, .opacity = 0.5});
  graphics.camera = {{10, 20}, 10};
  draw();
  ASSERT_EQ(renderer.marks.size(), 1);
  EXPECT_THAT(renderer.marks[0].points,
              ElementsAre(is_at(420, 300), is_at(420, 340), is_at(400, 340), is_at(400, 300)));
  EXPECT_EQ(renderer.marks[0].color, Color(1, 0, 0, 0.25));
  graphics.camera.rotation = M_PI / 2;
  EXPECT_THAT(graphics.to_screen({11, 20}), is_at(400, 290));
  EXPECT_THAT(graphics.to_world({400, 290}), is_at(11, 20));
}

TEST_F(Drawn, OnlyWhatIsOffTheScreenIsCulled) {
  world.create_local(Transform{{409, 0}}, Graphics{{{Circle{10}}}});
  world.create_local(Transform{{0, -5000}}, Graphics{{{Line{{0, 5000}}}}});
  world.create_local(Transform{{900, 0}}, Graphics{{{.form = Rect{{2, 2}}, .offset = {-900, 0}}}});
  for (const double x : {411.0, -1e300, double(NAN)}) world.create_local(Transform{{x, 0}}, Graphics{{{Circle{10}}}});
  world.create_local(Transform{}, Graphics{{{Circle{INFINITY}}}});
  draw();
  EXPECT_EQ(graphics.drawn_count(), 3);
  EXPECT_EQ(renderer.marks.size(), 3);
}

TEST_F(Drawn, MotionIsBlendedBetweenFrames) {
  scene.add_system<MotionSystem>();
  world.create_local(Transform{}, Motion{{100, 0}}, Graphics{{{Rect{{2, 2}}}}});
  draw();
  for (int step = 0; step < 20; ++step) {
    const double before = renderer.marks.at(0).points[0].x;
    draw(7ms);
    EXPECT_NEAR(renderer.marks.at(0).points[0].x - before, 0.7, 1e-9);
  }
}

struct Director : System {
  explicit Director(std::function<void(const Frame&)> direction)
      : System({.type = SystemType::Draw}), direct(std::move(direction)) {}
  void update(World&, const Frame& frame) override { direct(frame); }
  std::function<void(const Frame&)> direct;
};

TEST_F(Drawn, ACameraThatFollowsHoldsStill) {
  scene.add_system<MotionSystem>();
  const Entity ship = world.create_local(Transform{}, Motion{{100, 0}}, Graphics{{{Rect{{2, 2}}}}});
  scene.add_system<Director>(
      [&](const Frame& frame) { graphics.camera.position = as_drawn(world, ship, frame).position; });
  for (int step = 0; step < 20; ++step) {
    draw(7ms);
    EXPECT_NEAR(renderer.marks.at(0).points[0].x, 399, 1e-9);
  }
}

TEST_F(Drawn, WhatADrawSystemMovesIsNotBlendedAgain) {
  const Entity ship = world.create_local(Transform{}, Motion{}, Graphics{{{Rect{{2, 2}}}}});
  scene.add_system<Director>([&](const Frame&) { world.write<Transform>(ship).position.x += 10; });
  for (int step = 1; step < 20; ++step) {
    draw(7ms);
    EXPECT_NEAR(renderer.marks.at(0).points[0].x, 399 + 10 * step, 1e-9);
  }
}

}  // namespace
}  // namespace mayfly
