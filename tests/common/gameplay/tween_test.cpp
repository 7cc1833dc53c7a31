#include "game.mayfly.h"
#include "mayfly/testing.h"
#include "yard.h"

namespace mayfly {
namespace {

TEST(Easing, EveryCurveRunsFromZeroToOne) {
  using namespace ease;
  for (const Easing curve :
       {linear, quad, cubic, quart, sine, expo, circ, back, elastic, bounce, out<bounce>, in_out<back>}) {
    EXPECT_EQ(curve(0), 0);
    EXPECT_EQ(curve(1), 1);
    EXPECT_NEAR(curve(1e-6), 0, 0.002);
    EXPECT_NEAR(curve(1 - 1e-6), 1, 0.002);
  }
  EXPECT_EQ(cubic(0.5), 0.125);
  EXPECT_EQ(out<quad>(0.5), 0.75);
  EXPECT_EQ(in_out<quad>(0.25), 0.125);
  EXPECT_EQ(in_out<quad>(0.75), 0.875);
  EXPECT_LT(back(0.3), 0);
}

TEST(Tween, WorksOnNumbersVectorsAndMessages) {
  const auto a_quarter_in = [](auto from, auto to) {
    Tween way(from, to, {.duration = 4s, .delay = 1s});
    way.advance(1s);
    EXPECT_EQ(way.value(), from);
    way.advance(1s);
    return way.value();
  };
  EXPECT_EQ(a_quarter_in(10U, 0U), 8);
  EXPECT_EQ(a_quarter_in(0.0F, 2.0F), 0.5F);
  EXPECT_EQ(a_quarter_in(Vec2{0, 8}, Vec2{4, 0}), Vec2(1, 6));
  EXPECT_NEAR(a_quarter_in(Angle{0}, Angle{6}).radians, (6 - 2 * M_PI) / 4, 1e-6);
  EXPECT_EQ(Tween(1, 2, {.duration = 0s}).value(), 2);
}

TEST(Tween, IntegersStayInRangeAndNonsenseEndsAtOnce) {
  const auto overshooting = [](auto from, auto to) {
    Tween way(from, to, {.easing = ease::out<ease::back>});
    way.advance(600ms);
    return way.value();
  };
  EXPECT_EQ(overshooting(std::uint8_t{0}, std::uint8_t{255}), 255);
  EXPECT_EQ(overshooting(100U, 0U), 0);
  EXPECT_EQ(overshooting(std::int64_t{0}, INT64_MAX), INT64_MAX);
  EXPECT_EQ(overshooting(glm::ivec2{0, 0}, glm::ivec2{100, -100}), glm::ivec2(110, -110));
  EXPECT_EQ(Tween(1.0, 2.0, {.duration = Seconds(NAN)}).value(), 2);
  EXPECT_EQ(Tween(1.0, 2.0, {.delay = Seconds(NAN)}).value(), 2);
}

TEST(Tween, EndsExactlyAndSaysSoOnce) {
  Yard yard;
  const Entity entity = yard.world.create_local(Transform{}, Motion{{1, 0}});
  tween(yard.world, entity, &Transform::scale, {0.3, 3}, {200ms, ease::out<ease::elastic>});
  tween(yard.world, entity, &Transform::rotation, 1, {100ms});
  std::vector<std::uint64_t> ends;
  yard.run(20, [&] {
    if (yard.world.has<TweensEnded>(entity)) ends.push_back(yard.scene.frame().number);
  });
  EXPECT_THAT(ends, ::testing::ElementsAre(9));
  EXPECT_EQ(yard.world.get<Transform>(entity).scale, Vec2(0.3, 3));
  EXPECT_EQ(yard.world.get<Transform>(entity).rotation, 1);
  EXPECT_THAT(yard.position(entity), is_at(0.4, 0));
}

TEST(Tween, ANewOneTakesOverAndCancellingLeavesTheValue) {
  Yard yard;
  const Entity entity = yard.world.create_local(Transform{});
  tween(yard.world, entity, &Transform::position, {100, 0});
  yard.run(25);
  tween(yard.world, entity, &Transform::position, {50, 50}, {100ms});
  yard.run(10);
  EXPECT_THAT(yard.position(entity), is_at(50, 50));
  tween(yard.world, entity, &Transform::position, {0, 0});
  yard.run(25);
  cancel_tweens(yard.world, entity);
  yard.run(25);
  EXPECT_THAT(yard.position(entity), is_at(25, 25));
}

TEST(Tween, IsReplicatedAndStopsWithAuthority) {
  testing::Rig rig(game::schema());
  rig.server().scene().add_system<TweenSystem>();
  Client& client = rig.join();
  World& world = rig.server().world();
  const Entity entity = world.spawn(Position{});
  tween(world, entity, &Position::x, 50);
  rig.tick(10);
  world.assign_authority<Position>(entity, rig.connection_of(client));
  rig.tick(50);
  EXPECT_NEAR(client.world().get<Position>(client.world().entity_with(world.id_of(entity))).x, 11, 1);
}

}  // namespace
}  // namespace mayfly
