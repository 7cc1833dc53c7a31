#include <numbers>

#include "race.h"

namespace mayfly {
namespace {

constexpr double pi = std::numbers::pi;

Quat about_y(double radians) { return {.y = float(std::sin(radians / 2)), .w = float(std::cos(radians / 2))}; }

double cosine_between(const Quat& a, const Quat& b) { return std::abs(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w); }

TEST(Blend, FloatsMoveAndTheRestChangesAtTheEnd) {
  const Pose from{.place = {0, 10, -4}, .life = 1, .gait = "walk", .lean = 1};
  const Pose to{.place = {4, 10, 4}, .life = 2, .gait = "run", .lean = 3};
  EXPECT_EQ(blend(from, to, 0), from);
  EXPECT_EQ(blend(from, to, 0.25), (Pose{.place = {1, 10, -2}, .life = 1, .gait = "walk", .lean = 1}));
  EXPECT_EQ(blend(from, to, 1), to);
  EXPECT_EQ(blend(from, to, 1.5), (Pose{.place = {6, 10, 8}, .life = 2, .gait = "run", .lean = 3}));
}

TEST(Blend, AnglesGoTheShortWay) {
  EXPECT_NEAR(blend(Angle{3}, Angle{-3}, 0.25).radians, 3 + (2 * pi - 6) / 4, 1e-6);
  EXPECT_NEAR(blend(Angle{3}, Angle{-3}, 0.75).radians, -3 - (2 * pi - 6) / 4, 1e-6);
  EXPECT_NEAR(blend(Angle{0.1F}, Angle{6.2F}, 0.5).radians, (6.3 - 2 * pi) / 2, 1e-6);
}

TEST(Blend, QuaternionsGoTheShortWayAtAnEvenRate) {
  EXPECT_NEAR(cosine_between(blend(about_y(0.2), about_y(2.2), 0.25), about_y(0.7)), 1, 1e-6);
  EXPECT_NEAR(cosine_between(blend(about_y(0.2), about_y(2 * pi - 0.6), 0.5), about_y(-0.2)), 1, 1e-6);
  EXPECT_NEAR(cosine_between(blend(Quat{}, about_y(1), 0.5), about_y(0.5)), 1, 1e-6);
  const Quat tilted{.x = 0.6F, .w = 0.8F};
  EXPECT_NEAR(cosine_between(shifted(tilted, tilted, about_y(1)), about_y(1)), 1, 1e-6);
}

TEST(Blend, WhatIsNotFiniteHarmsNothingElse) {
  EXPECT_EQ(blend(Position{1, 1, 1}, Position{NAN, INFINITY, 3}, 0.5), (Position{1, 1, 2}));
  EXPECT_EQ(blend(about_y(1), Quat{.x = NAN}, 0.5), about_y(1));
}

TEST(Blend, DistanceLeavesOutRotations) {
  EXPECT_EQ(distance_between(Pose{}, Pose{.place = {3, 0, 4}, .heading = {2}, .attitude = about_y(1), .life = 9}), 5);
}

TEST(Updates, ApplyingThemRebuildsEachTicksValue) {
  Race race;
  Client& client = race.rig.join();
  Pose rebuilt{.gear = {{"hat", 1}, {"boots", 2}}, .lean = 1};
  const EntityId id = race.spawn(rebuilt);
  race.rig.tick(2);
  const std::vector<Pose> values{{.life = 1, .gear = {{"hat", 3}, {"rope", 1}}}, {.place = {1, 2, 3}, .gait = "run"}};
  for (const Pose& value : values) {
    testing::Rig::frame(race.server, [&](World& world) { world.write<Pose>(world.entity_with(id)) = value; });
  }
  std::vector<Pose> seen;
  testing::Rig::frame(client, [&](World& world) {
    for (const Update<Pose>& update : world.get<ReceivedUpdates<Pose>>(world.entity_with(id))) {
      apply_update(update, rebuilt);
      seen.push_back(rebuilt);
    }
  });
  EXPECT_EQ(seen, values);
}

TEST(Rounding, GivesWhatTheWireWould) {
  Race race({.position_precision = 0.25});
  Client& client = race.rig.join();
  Position position{1.13, -0.1, 7};
  const EntityId id = race.spawn(position);
  race.rig.tick(2);
  client.world().round(position);
  EXPECT_EQ(position, (Position{1.25, 0, 7}));
  EXPECT_EQ(position, Race::read<Position>(client, id));
}

}  // namespace
}  // namespace mayfly
