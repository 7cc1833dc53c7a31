#include "race.h"
#include "support/scratch_folder.h"

namespace mayfly {
namespace {

TEST(Interpolation, ARemoteEntityAtConstantSpeedNeverStallsOrStepsBack) {
  for (const std::uint32_t seed : seeds(4)) {
    for (const auto& [server_rate, client_rate] : {std::pair(50.0, 50.0), {20, 60}, {60, 30}}) {
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", " << server_rate << " and " << client_rate << " Hz");
      Race race({.loop = {.frames_per_second = server_rate}});
      const EntityId id = race.spawn(Position{});
      race.drive(race.server, id, race_speed);
      Client& client = race.join(far_away(seed), {}, {.loop = {.frames_per_second = client_rate}});
      race.run(300ms);
      EXPECT_THAT(race.watch(client, id, 20s), each_between(0.8 * drawn_stride, 1.2 * drawn_stride));
    }
  }
}

TEST(Interpolation, NorDoesOneThatAnotherDistantClientWrites) {
  for (const std::uint32_t seed : seeds(4)) {
    SCOPED_TRACE(seed);
    Race race;
    Client& writer = race.join(far_away(seed));
    Client& watcher = race.join(far_away(seed + 100));
    const EntityId id = race.spawn(Position{});
    race.world.assign_authority<Position>(race.world.entity_with(id), race.rig.connection_of(writer));
    race.drive(writer, id, race_speed);
    race.run(4s);
    EXPECT_THAT(race.watch(watcher, id, 20s), each_between(0.1 * drawn_stride, 3.5 * drawn_stride));
    EXPECT_THAT(race.watch(writer, id, 1s), each_between(0.999 * drawn_stride, 1.001 * drawn_stride));
  }
}

TEST(Interpolation, NorOneUnderARateCap) {
  Race race;
  Client& client = race.join(far_away(1));
  race.server.set_interest(race.rig.connection_of(client), {{.max_rate = 5}});
  const EntityId id = race.spawn(Position{});
  race.drive(race.server, id, race_speed);
  race.run(2s);
  EXPECT_THAT(race.watch(client, id, 10s), each_between(0.7 * drawn_stride, 1.3 * drawn_stride));
}

TEST(Interpolation, WhatStopsInAQuietWorldDoesNotOvershootAndSetsOffAtFullSpeed) {
  Race race;
  Client& client = race.join(far_away(1));
  const EntityId id = race.spawn(Position{});
  double speed = race_speed;
  race.drive(race.server, id, speed);
  race.run(2s);
  speed = 0;
  EXPECT_THAT(race.watch(client, id, 3s), each_between(0, 1.2 * drawn_stride));
  EXPECT_EQ(Race::shown(client, id), Race::read<Position>(client, id).x);
  speed = race_speed;
  std::vector<double> strides = race.watch(client, id, 1s);
  strides.erase(strides.begin(), std::ranges::find_if(strides, [](double stride) { return stride != 0; }) + 1);
  EXPECT_THAT(strides, each_between(0.8 * drawn_stride, 1.2 * drawn_stride));
}

TEST(Interpolation, ExtrapolationIsCappedAndCatchingUpIsAGlide) {
  Race race;
  Client& client = race.join({}, {.max_extrapolation = 200ms});
  const EntityId id = race.spawn(Position{});
  race.drive(race.server, id, race_speed);
  race.run(3s);
  race.rig.link(client).hold();
  race.run(600ms);
  EXPECT_NEAR(Race::shown(client, id) - Race::read<Position>(client, id).x, 0.2 * race_speed, 0.11);
  race.rig.link(client).release();
  EXPECT_THAT(race.watch(client, id, 2s), each_between(0, 6 * drawn_stride));
  EXPECT_NEAR(Race::shown(client, id), Race::read<Position>(race.server, id).x, 0.5);
}

TEST(Interpolation, TeleportsSnap) {
  Race race;
  Client& client = race.join(far_away(1), {.teleports = {.farther_than = 5}});
  client.scene().add_system<InterpolationSystem<Pose>>(
      client,
      InterpolationOptions<Pose>{.teleports = {.when = [](const Pose& a, const Pose& b) { return a.life != b.life; }}});
  const EntityId id = race.spawn(Position{}, Pose{});
  race.run(1s);
  race.world.write<Position>(race.world.entity_with(id)).x = 6;
  race.world.write<Pose>(race.world.entity_with(id)) = {.place = {1, 0, 0}, .life = 1};
  std::set<std::pair<double, double>> places;
  race.run(1s,
           [&] { places.emplace(Race::shown(client, id), Race::read<Interpolated<Pose>>(client, id).value.place.x); });
  EXPECT_THAT(places, ::testing::ElementsAre(std::pair(0, 0), std::pair(6, 1)));
}

TEST(Interpolation, ACounterChangesAtItsTickHoweverRegularlyItDoes) {
  Race race;
  Client& client = race.join(far_away(1));
  client.scene().add_system<InterpolationSystem<Pose>>(client);
  const Entity entity = race.world.spawn(Pose{});
  race.server.scene().on<UpdateFrame>(
      entity, [&](const Frame&) { race.world.write<Pose>(entity).life = int(race.server.server_tick() / 25); });
  race.run(2s);
  race.run(5s, [&] {
    ASSERT_EQ(Race::read<Interpolated<Pose>>(client, race.world.id_of(entity)).value.life,
              int(client.server_clock().view_tick()) / 25);
  });
}

TEST(Interpolation, ASpinningEntityIsNeverDrawnTurningBack) {
  Race race;
  Client& client = race.join(far_away(1));
  client.scene().add_system<InterpolationSystem<Pose>>(client);
  const Entity entity = race.world.spawn(Pose{});
  race.server.scene().on<UpdateFrame>(entity, [&](const Frame& frame) {
    race.world.write<Pose>(entity).heading.radians = float(std::remainder(10 * frame.time.count(), 2 * M_PI));
  });
  const auto heading = [&] {
    return Race::read<Interpolated<Pose>>(client, race.world.id_of(entity)).value.heading.radians;
  };
  race.run(1s);
  float last = heading();
  race.run(3s, [&] { ASSERT_NEAR(std::remainder(heading() - std::exchange(last, heading()), 2 * M_PI), 0.07, 0.015); });
}

TEST(Interpolation, NobodySeesASnapBackAtAHandover) {
  for (const std::uint32_t seed : seeds(4)) {
    SCOPED_TRACE(seed);
    Race race;
    const EntityId id = race.spawn(Position{});
    race.drive(race.server, id, race_speed);
    for (const std::uint32_t offset : {0, 100, 200}) race.drive(race.join(far_away(seed + offset)), id, race_speed);
    race.run(1s);
    std::map<Client*, double> last;
    for (Client* client : race.clients) last[client] = Race::shown(*client, id);
    for (const Entity holder : {race.rig.connection_of(*race.clients[0]), race.rig.connection_of(*race.clients[1]),
                                race.world.connection()}) {
      race.world.assign_authority<Position>(race.world.entity_with(id), holder);
      race.run(2s, [&] {
        for (auto& [client, x] : last) {
          // A writer's value is rounded when it stops being one.
          ASSERT_GE(Race::shown(*client, id), x - 0.001);
          ASSERT_LE(Race::shown(*client, id), x + 4 * drawn_stride);
          x = Race::shown(*client, id);
        }
      });
      EXPECT_EQ(race.world.authority_holder<Position>(race.world.entity_with(id)), holder);
    }
  }
}

TEST(Interpolation, FollowsItsComponentAndItsFilters) {
  Race race;
  Client& client = race.join({});
  System& system = client.scene().add_system<InterpolationSystem<Pose, With<Pad>>>(client);
  const Entity picked = race.world.spawn(Pose{}, Pad{});
  race.spawn(Pose{});
  const auto count = [&] { return client.world().query<Interpolated<Pose>>().count(); };
  race.run(100ms);
  EXPECT_EQ(count(), 1);
  race.world.remove<Pose>(picked);
  race.run(100ms);
  EXPECT_EQ(count(), 0);
  race.world.add(picked, Pose{});
  race.run(100ms);
  system.set_enabled(false);
  race.world.write<Pose>(picked).life = 3;
  race.run(100ms);
  system.set_enabled(true);
  race.run(100ms);
  EXPECT_EQ(Race::read<Interpolated<Pose>>(client, race.world.id_of(picked)).value.life, 3);
  client.scene().remove_system(system);
  EXPECT_EQ(count(), 0);
}

TEST(Interpolation, AReplayIsSmoothAndASeekShowsItsTick) {
  const test::ScratchFolder folder;
  EntityId id;
  {
    Race recorded({.loop = {.frames_per_second = 20}, .capture = {.file = "server.mayfly"}});
    recorded.drive(recorded.server, id = recorded.spawn(Position{}), race_speed);
    recorded.run(10s);
  }
  Race race;
  Client& client = race.join({}, {}, {.url = "replay://server.mayfly"});
  race.run(500ms);
  EXPECT_THAT(race.watch(client, id, 2s), each_between(0.8 * drawn_stride, 1.2 * drawn_stride));
  client.replay()->pause();
  for (const std::uint64_t tick : {150, 20}) {
    client.replay()->seek(tick);
    race.run(14ms);
    EXPECT_NEAR(Race::shown(client, id), double(tick) * race_speed / 20, 0.006);
  }
  client.replay()->resume();
  EXPECT_THAT(race.watch(client, id, 1s), each_between(0, 1.2 * drawn_stride));
  EXPECT_GT(Race::shown(client, id), 1.8 * race_speed);
}

}  // namespace
}  // namespace mayfly
