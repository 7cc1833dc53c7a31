#include "yard.h"

namespace mayfly {
namespace {

TEST(Rays, GiveTheNearestHitWithItsNormal) {
  Yard yard;
  const Entity wall = yard.wall({10, 0}, Rect{{2, 20}});
  const Entity ball = yard.body({5, 0.6}, Circle{1});
  yard.world.write<Collider>(ball).group.category = 2;
  yard.body({2, 0}, Circle{1}, {}, {BodyType::PreventCollision});
  yard.run(1);
  const RayHit hit = yard.collisions.cast_ray({{}, {100, 0}}).value();
  EXPECT_EQ(hit.entity, ball);
  EXPECT_THAT(hit.point, is_at(4.2, 0));
  EXPECT_THAT(hit.normal, is_at(-0.8, -0.6));
  EXPECT_NEAR(hit.distance, 4.2, 1e-9);
  EXPECT_EQ(yard.collisions.cast_ray({{}, {100, 0}, 1})->entity, wall);
  EXPECT_THAT(yard.collisions.cast_ray({.to = {100, 0}, .ignore = ball})->normal, is_at(-1, 0));
  EXPECT_FALSE(yard.collisions.cast_ray({{}, {4, 0}}));
  EXPECT_FALSE(yard.collisions.cast_ray({{}, {}}));
  EXPECT_EQ(yard.collisions.cast_ray({{10, 1}, {10, 1}})->distance, 0);
}

TEST(Rays, TheTreeFindsWhatTestingEveryColliderDoes) {
  for (const std::uint32_t seed : seeds(6)) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Yard yard;
    const double far = seed % 2 == 0 ? 3e7 : 0;
    const auto anywhere = [&] { return far + Vec2{between(dice, -30, 30), between(dice, -30, 30)}; };
    for (int wall = 0; wall < 100; ++wall) yard.wall(anywhere(), any_figure(dice, 3), between(dice, 0, 7));
    yard.run(1);
    int hits = 0;
    for (int cast = 0; cast < 200; ++cast) {
      const Ray ray{anywhere(), anywhere()};
      double nearest = INFINITY;
      for (auto [entity, collider, transform] : yard.world.query<Collider, Transform>()) {
        if (const auto hit = cast_ray(ray, collider, transform)) nearest = std::min(nearest, hit->distance);
      }
      const auto hit = yard.collisions.cast_ray(ray);
      ASSERT_EQ(hit ? hit->distance : INFINITY, nearest);
      hits += hit.has_value();
    }
    EXPECT_GT(hits, 50);
  }
}

}  // namespace
}  // namespace mayfly
