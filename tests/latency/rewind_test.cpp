#include "mayfly/rewind.h"

#include <numbers>

#include "mayfly/glm.h"
#include "race.h"

namespace mayfly {
namespace {

constexpr double quarter_turn = std::numbers::pi / 2;

Vec3 some_vector(Dice& dice, double size) {
  const auto coordinate = [&] { return (dice.below(2001) - 1000) * size / 1000; };
  return make_vec3(coordinate(), coordinate(), coordinate());
}
Quat some_rotation(Dice& dice) { return rotation_about(some_vector(dice, 1), dice.below(628) / 100.0); }
Hitbox some_hitbox(Dice& dice) {
  const double radius = 0.2 + dice.below(10) / 10.0;
  const std::array<decltype(Hitbox::shape), 3> shapes{HitSphere{radius}, HitCapsule{radius, dice.below(40) / 10.0},
                                                      HitCuboid{Vec3{1, 1, 1} + some_vector(dice, 0.9)}};
  return {dice.pick(shapes), some_vector(dice, 1)};
}

TEST(Vectors, TheyAgreeWithGlm) {
  Dice dice(1);
  for (int round = 0; round < 200; ++round) {
    const Vec3 a = some_vector(dice, 5);
    const Vec3 b = some_vector(dice, 5);
    const Quat p = some_rotation(dice);
    const Quat q = some_rotation(dice);
    EXPECT_LT(length(cross(a, b) - to_vec3(glm::cross(to_glm(a), to_glm(b)))), 1e-4);
    EXPECT_NEAR(dot(a, b), glm::dot(to_glm(a), to_glm(b)), 1e-4);
    EXPECT_LT(length(p * q * a - to_vec3(to_glm(p) * to_glm(q) * to_glm(a))), 1e-4);
    EXPECT_LT(length(inverse(p) * (to_quat(to_glm(p)) * a) - a), 1e-4);
  }
  EXPECT_LT(length(rotation_about({.y = 2}, quarter_turn) * Vec3{.x = 1} - Vec3{.z = -1}), 1e-6);
  EXPECT_EQ((Position{1e12, 0, 0} + Vec3{.x = 0.25}) - to_position({1e12, 0, 0}), Vec3{.x = 0.25});
  EXPECT_EQ(Quat{} * (Vec3{1, 2, 3}), (Vec3{1, 2, 3}));
  EXPECT_EQ(normalized(Vec3{.x = NAN}), Vec3{});
}

TEST(Hitboxes, ARayHitsEachShapeAtItsSurface) {
  const WorldPose lying{{10, 0, 0}, rotation_about({.z = 1}, quarter_turn)};
  const auto distance_to = [&](const Hitbox& hitbox) {
    return cast_ray({}, {.x = 20}, hitbox, lying).value().distance;
  };
  EXPECT_NEAR(distance_to({HitSphere{2}}), 8, 1e-5);
  EXPECT_NEAR(distance_to({HitCapsule{0.5, 6}}), 7, 1e-5);
  EXPECT_NEAR(distance_to({HitCuboid{{1, 8, 1}}}), 6, 1e-5);
  EXPECT_NEAR(distance_to({HitSphere{1}, {.y = 3}}), 6, 1e-5);
  EXPECT_FALSE(cast_ray({}, {.x = 7.9}, {HitSphere{2}}, lying));
  EXPECT_FALSE(cast_ray({}, {.x = -20}, {HitCuboid{{1, 1, 1}}}, lying));
  EXPECT_FALSE(cast_ray({}, {.x = NAN}, {HitSphere{100}}, lying));
}

TEST(Hitboxes, RaysAndBoxesAgreeWithPointTests) {
  for (const std::uint32_t seed : seeds(600)) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const Hitbox hitbox = some_hitbox(dice);
    const WorldPose pose{Position{1e6, 0, 0} + some_vector(dice, 1), some_rotation(dice)};
    const Position from = pose.position + some_vector(dice, 3);
    const Position to = pose.position + some_vector(dice, 2);
    const std::optional<Hit> hit = cast_ray(from, to, hitbox, pose);
    for (double part = 0; part < 1; part += 0.01) {
      if (!hit || part * length(to - from) < hit->distance - 1e-3)
        ASSERT_FALSE(overlaps_sphere(from + (to - from) * part, 0, hitbox, pose));
    }
    if (hit) EXPECT_TRUE(overlaps_sphere(hit->point, 1e-3, hitbox, pose));
    if (hit && hit->distance > 0) EXPECT_FALSE(overlaps_sphere(hit->point + hit->normal * 0.1, 0.099, hitbox, pose));

    const WorldPose box{from, some_rotation(dice)};
    const Vec3 size = Vec3{2, 2, 2} + some_vector(dice, 1.5);
    const auto any_point_within = [&](double radius) {
      bool is_found = false;
      for (int index = 0; index < 9 * 9 * 9 && !is_found; ++index) {
        const Vec3 offset =
            make_vec3(size.x * (index % 9 - 4), size.y * (index / 9 % 9 - 4), size.z * (index / 81 - 4)) / 8;
        is_found = overlaps_sphere(box.position + box.rotation * offset, radius, hitbox, pose);
      }
      return is_found;
    };
    const bool overlaps = overlaps_box(box, size, hitbox, pose);
    EXPECT_EQ(any_point_within(overlaps ? length(size) / 16 : 0), overlaps);
  }
}

TEST(Rewind, QueriesFindWhatTestingEveryHitboxOnTheClientsScreenDoes) {
  for (const std::uint32_t seed : seeds(3)) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Race race({.interest_cell_size = 8});
    const auto& system =
        race.server.scene().add_system<RewindSystem>(race.server, HistoryOptions<Position>{.teleports = {3}});
    Client& client = race.join(far_away(seed), {.teleports = {3}});
    std::map<Entity, Vec3> movers;
    while (movers.size() < 30) {
      const Entity body = race.world.spawn(Position{} + some_vector(dice, 12), Rotation{}, some_hitbox(dice));
      movers[body] = some_vector(dice, 0.4);
      const Entity head = race.world.spawn(Parent{race.world.id_of(body), some_vector(dice, 2)}, some_hitbox(dice));
      if (dice.one_in(2)) race.world.add<Position>(head);
    }
    const Subscription moving = race.server.scene().on<UpdateFrame>([&](const Frame& frame) {
      for (auto& [body, stride] : movers) {
        Position& position = race.world.write<Position>(body) += stride;
        if (length(position - Position{}) > 22) position = Position{} + some_vector(dice, 8);
        race.world.write<Rotation>(body).value = rotation_about(stride, 3 * frame.time.count());
      }
    });
    race.run(2s);
    int hits = 0;
    race.run(2s, [&] {
      const Rewind seen = system.at(client.server_clock().view_tick(), race.rig.connection_of(client));
      const Position from = Position{} + some_vector(dice, 25);
      const Position to = Position{} + some_vector(dice, 10);
      const WorldPose box{to, some_rotation(dice)};
      std::optional<Hit> nearest;
      std::set<Entity> in_sphere;
      std::set<Entity> in_box;
      for (auto [entity, hitbox] : race.world.query<Hitbox>()) {
        const EntityId id = race.world.id_of(entity);
        const WorldPose pose{Race::read<Interpolated<Position>>(client, id).value,
                             Race::read<Interpolated<Rotation>>(client, id).value.value};
        const std::optional<Hit> hit = cast_ray(from, to, hitbox, pose);
        if (hit && (!nearest || hit->distance < nearest->distance)) (nearest = hit)->entity = entity;
        if (overlaps_sphere(to, 3, hitbox, pose)) in_sphere.insert(entity);
        if (overlaps_box(box, {8, 2, 3}, hitbox, pose)) in_box.insert(entity);
      }
      ASSERT_EQ(seen.cast_ray(from, to).value_or(Hit{}).entity, nearest.value_or(Hit{}).entity);
      ASSERT_THAT(seen.overlap_sphere(to, 3), ::testing::UnorderedElementsAreArray(in_sphere));
      ASSERT_THAT(seen.overlap_box(box, {8, 2, 3}), ::testing::UnorderedElementsAreArray(in_box));
      hits += nearest ? 1 : 0;
    });
    EXPECT_GT(hits, 15);
  }
}

TEST(Rewind, AFilterSkipsTheShooterItsChildrenAndOtherCategories) {
  Race race;
  const auto& system = race.server.scene().add_system<RewindSystem>(race.server);
  const Entity shooter = race.world.spawn(Position{}, Hitbox{HitSphere{1}});
  race.world.spawn(Parent{race.world.id_of(shooter), {.x = 2}}, Hitbox{HitSphere{1}});
  const Entity smoke = race.world.spawn(Position{.x = 5}, Hitbox{.shape = HitSphere{1}, .category = 2});
  const Entity target = race.world.spawn(Position{.x = 500}, Hitbox{HitSphere{1}});
  race.rig.tick(3);
  const auto first = [&](const HitFilter& filter) { return system.at(NAN).cast_ray({}, {.x = 1e4}, filter)->entity; };
  EXPECT_EQ(first({}), shooter);
  EXPECT_EQ(first({.ignore = shooter}), smoke);
  EXPECT_EQ(first({.mask = 1, .ignore = shooter}), target);
  EXPECT_FALSE(system.at(NAN).cast_ray({}, {.x = INFINITY}));
}

TEST(Rewind, AClaimIsBoundedByTheClientsMeasuredDelay) {
  Race race;
  const auto& system = race.server.scene().add_system<RewindSystem>(race.server);
  const Entity near = race.rig.connection_of(race.join({}));
  const Entity far = race.rig.connection_of(race.join(far_away(1)));
  const Entity farthest = race.rig.connection_of(race.join({.delay = 400ms}));
  race.run(10s);
  const auto most = [&](Entity connection) {
    return (double(race.server.server_tick()) - system.at(0, connection).tick()) / 50;
  };
  EXPECT_LT(most(near), 0.2);
  EXPECT_THAT(most(far), ::testing::AllOf(::testing::Gt(0.3), ::testing::Lt(0.45)));
  EXPECT_EQ(most(farthest), 0.5);
  EXPECT_EQ(most(race.world.connection()), 0.5);

  race.take_inputs();
  const Press press{.shoot_at = Point{}};
  race.predict(*race.clients.front(), press);
  std::vector<double> in_steps;
  race.on_shot = [&](const InputStep& step, const Press&, const Position&) {
    if (step.run() == InputStep::Run::OnServer) in_steps.push_back(most({}));
  };
  race.spawn_runner(*race.clients.front());
  EXPECT_THAT(in_steps, each_between(0.1, 0.25));
}

TEST(LinkStats, TheServerMeasuresRoundTripJitterAndLoss) {
  Race race({.url = "quic://127.0.0.1:0", .link_conditions = {.datagram_loss = 0.1}});
  const Entity steady = race.rig.connection_of(race.join({.delay = 50ms}));
  const Entity shaky = race.rig.connection_of(race.join({.delay = 50ms, .jitter = 100ms, .seed = 1}));
  race.drive(race.server, race.spawn(Position{}), race_speed);
  EXPECT_EQ(race.server.link_stats(steady), LinkStats{});
  race.run(20s);
  // Each side may wait for a frame of 20 ms.
  EXPECT_THAT(race.server.link_stats(steady).round_trip, ::testing::AllOf(::testing::Ge(100ms), ::testing::Le(140ms)));
  EXPECT_LT(race.server.link_stats(steady).jitter, 10ms);
  EXPECT_NEAR(race.server.link_stats(steady).loss, 0.1, 0.04);
  EXPECT_GT(race.server.link_stats(shaky).round_trip, 170ms);
  EXPECT_GT(race.server.link_stats(shaky).jitter, 15ms);
}

}  // namespace
}  // namespace mayfly
