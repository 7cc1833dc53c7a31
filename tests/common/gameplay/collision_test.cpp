#include "game.mayfly.h"
#include "mayfly/testing.h"
#include "yard.h"

namespace mayfly {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;

TEST(Collision, ABodyRestsOnAFloorWithoutJitter) {
  const Polygon wedge = Polygon::make({{-1, 0.5}, {1, 0.5}, {0, -1}}).value();
  for (const double unit : {0.01, 1.0, 80.0}) {
    for (const double far : {0.0, 1e6}) {
      for (const Figure& figure : std::vector<Figure>{Rect{{1, 1}}, Circle{0.5}, wedge}) {
        SCOPED_TRACE(::testing::Message() << unit << " " << far << " " << figure.index());
        Yard yard({0, 10 * unit});
        yard.wall({far, far + unit}, Rect{{1000 * unit, unit}});
        const Entity body = yard.body({far + 0.3 * unit, far - 3 * unit}, figure);
        yard.world.write<Transform>(body).scale = {unit, unit};
        yard.run(60);
        const Vec2 rest = yard.position(body);
        EXPECT_THAT(rest, is_at(far + 0.3 * unit, far, 1e-8));
        yard.run(500, [&] {
          ASSERT_EQ(yard.position(body), rest);
          ASSERT_EQ(yard.velocity(body), Vec2{});
          ASSERT_THAT(yard.contacts<PostCollisions>(body), ElementsAre(Field(&Contact::side, Side::Bottom)));
          ASSERT_FALSE(yard.world.has<CollisionStarts>(body) || yard.world.has<CollisionEnds>(body));
        });
      }
    }
  }
}

TEST(Collision, SoDoesAStack) {
  Yard yard({0, 10});
  yard.wall({0, 1}, Rect{{10, 1}});
  std::map<int, Entity> boxes;
  for (int index = 0; index < 30; ++index)
    boxes[index * 7 % 30] = yard.body({0, -1.01 * (index * 7 % 30)}, Rect{{1, 1}});
  yard.run(100);
  yard.run(100, [&] {
    for (const auto& [level, box] : boxes) ASSERT_THAT(yard.position(box), is_at(0, -level));
  });
}

TEST(Collision, RunningOverTilesNeverCatchesOnASeam) {
  for (const std::uint32_t seed : seeds(30)) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Yard yard({0, 10});
    for (int tile = 0; tile < 200; ++tile) yard.wall({tile, 1}, Rect{{1, 1}});
    const double speed = std::pow(10, between(dice, -1, 1.9));
    const Entity body =
        yard.body({between(dice, 0, 1), 0}, dice.one_in(2) ? Figure(Circle{0.5}) : Rect{{0.8, 1}}, {speed, 0});
    yard.run(100, [&] {
      ASSERT_NEAR(yard.velocity(body).x, speed, 1e-6);
      ASSERT_NEAR(yard.position(body).y, 0, 1e-9);
      ASSERT_THAT(yard.contacts<PreCollisions>(body), ::testing::Each(Field(&Contact::side, Side::Bottom)));
    });
  }
}

TEST(Collision, ABodyOnTwoTilesTouchesBoth) {
  Yard yard({0, 10});
  const Entity left = yard.wall({0, 1}, Rect{{1, 1}});
  const Entity right = yard.wall({1, 1}, Rect{{1, 1}});
  const Entity body = yard.body({0.4, 0}, Rect{{1, 1}});
  yard.run(3, [&] {
    EXPECT_THAT(yard.contacts<PostCollisions>(body),
                ElementsAre(Field(&Contact::other, left), Field(&Contact::other, right)));
  });
}

TEST(Collision, NothingTunnelsOutOfARoomWithThinWalls) {
  for (const std::uint32_t seed : seeds(30)) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Yard yard;
    const double tilt = between(dice, 0, 1);
    const int sides = 3 + dice.below(4);
    for (int side = 0; side < sides; ++side) {
      const double angle = tilt + 2 * M_PI * side / sides;
      yard.wall(rotated({5, 0}, angle), Rect{{0.001, 40}}, angle);
    }
    std::vector<Entity> bodies;
    for (int index = 0; index < 25; ++index) {
      bodies.push_back(
          yard.body({between(dice, -2, 2), between(dice, -2, 2)}, any_figure(dice, between(dice, 0.02, 2))));
    }
    yard.run(100, [&] {
      for (const Entity body : bodies) {
        for (int side = 0; side < sides; ++side) {
          ASSERT_LT(glm::dot(yard.position(body), rotated({1, 0}, tilt + 2 * M_PI * side / sides)), 5);
        }
        yard.world.write<Motion>(body).velocity = rotated({std::pow(10, between(dice, 0, 5)), 0}, between(dice, 0, 7));
      }
    });
  }
}

TEST(Collision, AFastBodyStopsAtTheWallAndSlidesOn) {
  Yard yard;
  const Entity wall = yard.wall({50, 0}, Rect{{0.02, 100}});
  const Entity body = yard.body({0, 0}, Circle{0.1}, {5000, 500});
  yard.run(1, [&] {
    ASSERT_THAT(yard.contacts<CollisionStarts>(body), ElementsAre(Field(&Contact::other, wall)));
    EXPECT_THAT(yard.contacts<PostCollisions>(body)[0].intersection, is_at(-50.11, 0));
  });
  EXPECT_THAT(yard.position(body), is_at(49.89, 10));
  EXPECT_THAT(yard.velocity(body), is_at(0, 500));
}

TEST(Collision, AWideBodyDoesNotJumpAThinPost) {
  Yard yard;
  yard.wall({50, 3}, Circle{0.01});
  const Entity body = yard.body({0, 0}, Rect{{0.2, 10}}, {5000, 0});
  yard.run(1);
  EXPECT_THAT(yard.position(body), is_at(49.89, 0));
}

TEST(Collision, FastBodiesDoNotPassThroughEachOther) {
  Yard yard;
  const Entity left = yard.body({-10, 0}, Circle{0.1}, {1000, 0});
  const Entity right = yard.body({10, 0}, Rect{{0.2, 1}}, {-1000, 0});
  yard.run(2);
  EXPECT_THAT(yard.position(left), is_at(-0.1, 0));
  EXPECT_THAT(yard.position(right), is_at(0.1, 0));
}

TEST(Collision, NorDoTheyMeetThroughAWall) {
  Yard yard;
  yard.wall({0, 0}, Rect{{0.2, 20}});
  yard.body({-1, 0}, Circle{0.1}, {500, 0});
  const Entity behind = yard.body({3, -4}, Circle{0.1}, {0, 500});
  yard.run(1);
  EXPECT_THAT(yard.position(behind), is_at(3, 6));
}

TEST(Collision, ABodyRidesALiftBothWays) {
  for (const double speed : {-1.0, 1.0}) {
    Yard yard({0, 10});
    yard.body({0, 1}, Rect{{5, 1}}, {0, speed}, {BodyType::Fixed});
    const Entity rider = yard.body({}, Rect{{1, 1}}, {0, speed});
    yard.run(250, [&] { ASSERT_EQ(yard.contacts<PostCollisions>(rider).size(), 1); });
    EXPECT_THAT(yard.position(rider), is_at(0, 5 * speed));
  }
}

TEST(Collision, AFastPassiveBodyReportsWhatItPassesButNotItsConvoy) {
  Yard yard;
  const Entity wall = yard.wall({50, 0}, Rect{{0.02, 100}});
  const Entity bullet = yard.body({0, 0}, Circle{0.1}, {5000, 0}, {BodyType::Passive});
  yard.body({-20, 0}, Circle{0.1}, {5000, 0}, {BodyType::Passive});
  yard.run(1, [&] { EXPECT_THAT(yard.contacts<CollisionStarts>(bullet), ElementsAre(Field(&Contact::other, wall))); });
  yard.run(1, [&] { EXPECT_THAT(yard.contacts<CollisionEnds>(bullet), ElementsAre(Field(&Contact::other, wall))); });
}

TEST(Collision, ATeleportIsNotSwept) {
  Yard yard;
  yard.wall({5, 0}, Rect{{1, 100}});
  const Entity body = yard.body({0, 0}, Circle{0.5}, {1, 0});
  yard.run(1);
  yard.world.write<Transform>(body).position = {10, 0};
  yard.run(1);
  EXPECT_THAT(yard.position(body), is_at(10.02, 0));
}

TEST(Collision, ScaleRotationAndOffsetApply) {
  Yard yard;
  const Polygon ramp = Polygon::make({{0, 0}, {0, 1}, {1, 0}}).value();
  yard.world.create_local(Transform{{}, M_PI / 2, {-2, 4}}, Collider{ramp, {1, 0}});
  yard.run(1);
  EXPECT_THAT(yard.collisions.cast_ray({{-2, -10}, {-2, 10}})->point, is_at(-2, -3));
  EXPECT_THAT(yard.collisions.slide({Circle{1}}, {{0.5, -3}}, {}).position, is_at(1, -3));
}

TEST(Collision, ContactsAreThoseThatTestingEveryPairFinds) {
  for (const std::uint32_t seed : seeds(5)) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Yard yard;
    std::vector<Entity> circles;
    std::set<std::pair<Entity, Entity>> touching;
    std::size_t total = 0;
    for (int frame = 0; frame < 40; ++frame) {
      std::erase_if(circles, [&](Entity circle) { return dice.one_in(10) && (yard.world.destroy(circle), true); });
      while (circles.size() < 60)
        circles.push_back(yard.body({}, Circle{between(dice, 0.5, 2)}, {}, {BodyType::Passive}));
      const auto any_bits = [&] { return std::uint32_t(1 + dice.below(3)); };
      for (const Entity circle : circles) {
        yard.world.write<Transform>(circle).position += Vec2{between(dice, -3, 3), between(dice, -3, 3)};
        if (dice.one_in(10)) yard.world.write<Collider>(circle).group = {any_bits(), any_bits()};
      }
      yard.run(1, [&] {
        const auto radius = [&](Entity circle) {
          return std::get<Circle>(yard.world.get<Collider>(circle).figure).radius;
        };
        std::set<std::pair<Entity, Entity>> expected;
        for (const Entity one : circles) {
          for (const Contact& contact : yard.contacts<CollisionStarts>(one))
            ASSERT_TRUE(touching.emplace(one, contact.other).second);
          for (const Contact& contact : yard.contacts<CollisionEnds>(one))
            ASSERT_TRUE(touching.erase({one, contact.other}));
          for (const Entity other : circles) {
            const bool meets = yard.world.get<Collider>(one).group.meets(yard.world.get<Collider>(other).group);
            if (one != other && meets &&
                glm::distance(yard.position(one), yard.position(other)) < radius(one) + radius(other))
              expected.emplace(one, other);
          }
        }
        std::erase_if(touching, [&](const auto& pair) { return !yard.world.exists(pair.first); });
        ASSERT_EQ(touching, expected);
        total += expected.size();
      });
    }
    EXPECT_GT(total, 1000);
  }
}

TEST(Collision, NonsenseTakesNoPartAndHarmsNothing) {
  Yard yard;
  yard.wall({0, 0}, Rect{{4, 4}});
  const Entity sound = yard.body({2, 0}, Circle{1});
  for (const Figure& figure : std::vector<Figure>{Circle{0}, Circle{-1}, Circle{NAN}, Circle{INFINITY}, Rect{{0, 1}},
                                                  Rect{{NAN, 1}}, Rect{{1e300, 1}}}) {
    yard.body({}, figure);
  }
  for (const double value : {double(NAN), double(INFINITY), 1e300}) {
    yard.body({value, 0}, Circle{1});
    yard.body({0, 50}, Rect{{1, 1}}, {0, value});
    yard.wall({}, Rect{{1, 1}}, value * value);
    EXPECT_THAT(yard.collisions.slide({Circle{1}}, {{7, 7}}, {value, 0}).position, is_at(7, 7));
    EXPECT_FALSE(yard.collisions.cast_ray({{}, {value, 0}}));
  }
  yard.run(1, [&] { EXPECT_EQ(yard.world.query<PreCollisions>().count(), 2); });
  EXPECT_THAT(yard.position(sound), is_at(3, 0));
}

TEST(Collision, APolygonMustBeConvex) {
  EXPECT_EQ(Polygon::make({{0, 0}, {1, 0}}).error().message, "a polygon has 3 to 8 corners, and this one 2");
  EXPECT_FALSE(Polygon::make({{0, 0}, {4, 0}, {1, 1}, {0, 4}}));
  EXPECT_FALSE(Polygon::make({{0, 0}, {1, 0}, {2, 0}}));
  EXPECT_FALSE(Polygon::make({{0, 0}, {1, 0}, {NAN, 1}}));
  EXPECT_FALSE(Polygon::make({{0, -10}, {6, 8}, {-9, -3}, {9, -3}, {-6, 8}}));
}

// As in docs/gameplay.md.
struct PublishPositions : System {
  void postupdate(World& world, const Frame&) override {
    for (auto [entity, transform, position] : world.query<Transform, Write<Position>>())
      position = {.x = transform.position.x, .z = transform.position.y};
  }
};

TEST(Collision, RunsOnAHeadlessServer) {
  testing::Rig rig(game::schema());
  Scene& scene = rig.server().scene();
  scene.add_system<MotionSystem>();
  scene.add_system<CollisionSystem>();
  scene.add_system<PublishPositions>();
  scene.world().create_local(Transform{{5, 0}}, Collider{Rect{{2, 20}}});
  const Entity ball = scene.world().spawn(Position{}, Transform{}, Motion{{10, 2}}, Body{}, Collider{Circle{0.5}});
  World& seen = rig.join().world();
  rig.tick(50 - int(rig.server().server_tick()));
  EXPECT_EQ(seen.get<Position>(seen.entity_with(scene.world().id_of(ball))), (Position{3.5, 0, 2}));
}

}  // namespace
}  // namespace mayfly
