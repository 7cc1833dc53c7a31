#include <numbers>

#include "yard.h"

namespace mayfly {
namespace {

TEST(Motion, AFallDoesNotDependOnTheFrameRate) {
  for (const int frames : {1, 7, 1000}) {
    Yard yard({0, 10});
    const Entity body = yard.world.create_local(Transform{}, Motion{{3, -4}}, Body{});
    yard.run(frames, {}, Seconds{2.0 / frames});
    EXPECT_THAT(yard.position(body), is_at(6, 12));
  }
}

TEST(Motion, TurningBackwardsStaysWithinOneTurn) {
  Yard yard;
  const Entity body = yard.world.create_local(Transform{}, Motion{.angular_velocity = -1, .torque = 5, .inertia = 0});
  yard.run(1, {}, 1s);
  EXPECT_DOUBLE_EQ(yard.world.get<Transform>(body).rotation, 2 * std::numbers::pi - 1);
}

struct Sleep : ::testing::Test {
  Sleep() { yard.run(60); }

  Yard yard{{0, 10}};
  Entity floor = yard.wall({0, 1}, Rect{{100, 1}});
  Entity lower = yard.body({0, 0}, Rect{{1, 1}}, {}, {.can_sleep = true});
  Entity upper = yard.body({0, -1.5}, Rect{{1, 1}}, {}, {.can_sleep = true});
};

TEST_F(Sleep, StillBodiesSleepAndKeepTheirContacts) {
  yard.run(100, [&] { ASSERT_TRUE(yard.world.query<CollisionEnds>().empty()); });
  EXPECT_TRUE(yard.sleeps(lower) && yard.sleeps(upper));
  EXPECT_THAT(yard.position(upper), is_at(0, -1));
  yard.run(1, [&] { EXPECT_TRUE(yard.world.query<PreCollisions>().empty()); });
}

TEST_F(Sleep, AVelocityOrTheFlagWakes) {
  yard.world.write<Motion>(upper).velocity = {1, 0};
  yard.run(1);
  EXPECT_THAT(yard.position(upper), is_at(0.02, -1));
  yard.world.write<Motion>(upper).velocity = {};
  yard.run(60);
  ASSERT_TRUE(yard.sleeps(upper));
  yard.world.write<Body>(upper).sleeping = false;
  yard.run(10);
  EXPECT_FALSE(yard.sleeps(upper));
}

TEST_F(Sleep, AWholeStackFallsWhenItsFloorGoes) {
  yard.world.destroy(floor);
  yard.run(50);
  EXPECT_GT(yard.position(upper).y, 3);
}

TEST_F(Sleep, AChangeOfGravityWakes) {
  yard.motions.set_gravity({0, -10});
  yard.run(50);
  EXPECT_THAT(yard.position(lower), is_at(0, -5));
}

TEST_F(Sleep, ARisingFloorLiftsIt) {
  yard.world.add(floor, Motion{{0, -1}});
  yard.run(50);
  EXPECT_THAT(yard.position(upper), is_at(0, -2, 1e-6));
}

TEST_F(Sleep, BeingRunIntoWakesButATriggerDoesNot) {
  yard.body({0, 0}, Circle{3}, {}, {.type = BodyType::Passive});
  yard.run(5);
  EXPECT_TRUE(yard.sleeps(lower));
  yard.body({-1.05, 0}, Rect{{1, 1}}, {5, 0});
  yard.run(1);
  EXPECT_FALSE(yard.sleeps(lower));
}

}  // namespace
}  // namespace mayfly
