#include "race.h"

namespace mayfly {
namespace {

std::vector<double> shown_shells(Client& client) {
  std::vector<double> places;
  for (auto [shell, shown] : client.world().query<Interpolated<Position>, With<Shell>>())
    places.push_back(shown.value.x);
  return places;
}

TEST(Timeline, Rule40_AppearingMovingVanishingAndEventsAreDrawnAtOneMoment) {
  for (const std::uint32_t seed : seeds(8)) {
    SCOPED_TRACE(seed);
    Race race;
    Client& client = race.join({.delay = 50ms, .jitter = 60ms, .seed = seed});
    client.scene().add_system<DueEventSystem<Burst>>(client);
    const Entity clock = race.world.spawn(Position{});
    race.server.scene().on<UpdateFrame>(clock, [&](const Frame&) {
      race.world.write<Position>(clock).x = double(race.server.server_tick());
      if (race.server.server_tick() == 400) race.world.spawn(Position{.x = 400}, Shell{});
      for (auto [shell, position] : race.world.query<Write<Position>, With<Shell>>()) {
        if ((position.x = double(race.server.server_tick())) < 403) continue;
        race.world.emit(shell, Burst{7});
        race.world.destroy(shell);
      }
    });
    struct Listener final : System {
      explicit Listener(Client& client) : clock(client.server_clock()) {}
      void update(World& world, const Frame&) override {
        for (auto [shell, ticks] : world.query<EventTicks<Burst>>()) received.assign(ticks.begin(), ticks.end());
        for (auto [shell, bursts, position] : world.query<DueEvents<Burst>, Position>()) {
          due.push_back({double(bursts.front().size), position.x});
          EXPECT_THAT(clock.frame_view_tick(), ::testing::AllOf(::testing::Ge(403), ::testing::Lt(404.2)));
        }
      }
      const ServerClock& clock;
      std::vector<std::uint64_t> received;
      std::vector<std::array<double, 2>> due;
    };
    const auto& listener = client.scene().add_system<Listener>(client);
    race.run(6s);
    int draws = 0;
    race.run(3s, [&] {
      const double now = Race::shown(client, race.world.id_of(clock));
      const std::vector<double> shells = shown_shells(client);
      ASSERT_EQ(shells.size(), now >= 400 && now < 403 ? 1U : 0U) << now;
      if (!shells.empty()) ASSERT_NEAR(shells.front(), now, 1e-6);
      draws += int(shells.size());
      ASSERT_TRUE(client.world().query<Shell>().empty() || now < 403);
    });
    EXPECT_GE(draws, 8);
    EXPECT_THAT(listener.received, ::testing::ElementsAre(403));
    EXPECT_THAT(listener.due, ::testing::ElementsAre(std::array{7.0, 403.0}));
  }
}

TEST(Timeline, ARemovedEntityLingersOnlyForInterpolatedQueriesAndThenGoes) {
  Race race;
  Client& client = race.join({.delay = 50ms, .jitter = 150ms, .seed = 1});
  race.drive(race.server, race.spawn(Position{}), race_speed);
  race.run(6s);
  int lingering = 0;
  for (int round = 0; round < 10; ++round) {
    const Entity shell = race.world.spawn(Position{}, Shell{});
    race.run(500ms);
    const Entity copy = client.world().entity_with(race.world.id_of(shell));
    race.world.destroy(shell);
    race.run(1s, [&] {
      if (client.world().alive(copy)) return;
      ASSERT_TRUE(client.world().query<Shell>().empty());
      lingering += int(shown_shells(client).size());
    });
    EXPECT_FALSE(client.world().exists(copy));
  }
  EXPECT_GT(lingering, 30);
}

TEST(Timeline, TheDelayOfLifetimesCanBeTurnedOff) {
  Race race;
  Client& client = race.join(far_away(1), {.delays_lifetime = false});
  race.drive(race.server, race.spawn(Position{}), race_speed);
  const Entity shell = race.world.spawn(Position{}, Shell{});
  const auto expect_in_step = [&] { ASSERT_EQ(shown_shells(client).size(), client.world().query<Shell>().count()); };
  race.run(1s, expect_in_step);
  race.world.destroy(shell);
  race.run(1s, expect_in_step);
}

TEST(Timeline, Rule40_TwoThatMoveTogetherAreDrawnTogetherWhateverTheyDidBefore) {
  Race race;
  Client& client = race.join(far_away(1));
  const EntityId calm = race.spawn(Position{});
  const EntityId restless = race.spawn(Position{});
  for (int shift = 0; shift < 10; ++shift) {
    race.run(490ms);
    race.world.write<Position>(race.world.entity_with(restless)).z = shift % 2 * 0.01;
  }
  for (const EntityId id : {calm, restless}) race.drive(race.server, id, race_speed);
  race.run(2s, [&] { ASSERT_EQ(Race::shown(client, calm), Race::shown(client, restless)); });
  EXPECT_GT(Race::shown(client, calm), 10);
}

class Throttled : public ::testing::TestWithParam<std::tuple<const char*, bool>> {
 protected:
  Throttled() {
    const Entity connection = race.rig.connection_of(client);
    if (std::get<bool>(GetParam())) {
      race.server.set_budget(connection, 40);
      for (int other = 0; other < 60; ++other) race.drive(race.server, race.spawn(Position{}), race_speed);
    } else {
      race.server.set_interest(connection, {{.max_rate = 2}});
    }
    race.drive(race.server, id, speed);
    race.run(6s);
  }

  double speed = race_speed;
  Race race{{.url = std::get<const char*>(GetParam())}};
  const HistorySystem<Position>& history =
      race.server.scene().add_system<HistorySystem<Position>>(race.server, HistoryOptions<Position>{.teleports = {1}});
  Client& client = race.join(far_away(1), {.teleports = {1}});
  EntityId id = race.spawn(Position{});
};

TEST_P(Throttled, Rule41_SteadyMovementIsNotTakenForATeleport) {
  EXPECT_THAT(race.watch(client, id, 5s), each_between(0.5 * drawn_stride, 1.5 * drawn_stride));
  speed = -race_speed;
  EXPECT_THAT(race.watch(client, id, 3s), each_between(-1.5 * drawn_stride, 1.5 * drawn_stride));
}

TEST_P(Throttled, Rule41_ATeleportIsNotDrawnHalfway) {
  for (const double walk : {race_speed, 0.0}) {
    speed = walk;
    race.run(3s);
    race.world.write<Position>(race.world.entity_with(id)).z += 1.5;
    race.run(3s, [&] { ASSERT_EQ(std::fmod(Race::read<Interpolated<Position>>(client, id).value.z, 1.5), 0); });
  }
  EXPECT_EQ(Race::read<Interpolated<Position>>(client, id).value.z, 3);
}

TEST_P(Throttled, TheHistoryHasWhatTheClientDrew) {
  Dice dice(1);
  const Entity entity = race.world.entity_with(id);
  double worst_without = 0;
  race.run(10s, [&] {
    if (dice.one_in(50)) speed = (dice.below(3) - 1) * race_speed;
    const double view = client.server_clock().view_tick();
    ASSERT_NEAR(history.at(entity, view, race.rig.connection_of(client))->x, Race::shown(client, id), 0.01);
    worst_without = std::max(worst_without, std::abs(history.at(entity, view)->x - Race::shown(client, id)));
  });
  EXPECT_GT(worst_without, 0.5);
}

TEST_P(Throttled, TheLagGoesWithItsCause) {
  race.server.set_budget(race.rig.connection_of(client), 0);
  race.server.set_interest(race.rig.connection_of(client), {{}});
  EXPECT_THAT(race.watch(client, id, 5s), each_between(0, 1.6 * drawn_stride));
  EXPECT_NEAR(Race::shown(client, id), Race::read<Position>(client, id).x, 0.6);
}

INSTANTIATE_TEST_SUITE_P(ByACapOrABudget, Throttled,
                         ::testing::Combine(::testing::Values("tcp://127.0.0.1:0", "quic://127.0.0.1:0"),
                                            ::testing::Bool()));

TEST(Timeline, LostDatagramsAreNoStutterAndNoTeleport) {
  Race race({.url = "quic://127.0.0.1:0"});
  Client& client = race.join({.delay = 75ms, .jitter = 30ms, .seed = 1, .datagram_loss = 0.05}, {.teleports = {0.25}});
  const EntityId id = race.spawn(Position{});
  race.drive(race.server, id, race_speed);
  race.run(2s);
  EXPECT_THAT(race.watch(client, id, 20s), each_between(0, 2 * drawn_stride));
}

TEST(Timeline, AServersHitchLeavesNoLastingDelay) {
  for (const Duration hitch : {100ms, 300ms, 380ms, 600ms}) {
    SCOPED_TRACE(Seconds(hitch).count());
    Race race;
    Client& client = race.join({.delay = 50ms});
    const EntityId id = race.spawn(Position{});
    race.drive(race.server, id, race_speed);
    race.run(6s);
    const auto ticks_behind = [&] { return double(race.server.server_tick()) - client.server_clock().view_tick(); };
    double before = 0;
    race.run(1s, [&] { before = std::max(before, ticks_behind()); });
    for (Duration waited{}; waited < hitch; waited += 10ms) {
      race.rig.advance(10ms);
      client.step();
    }
    // A server that steps once in each tick takes several steps to catch up.
    race.rig.tick(50);
    race.run(3s);
    race.run(1s, [&] { ASSERT_LT(ticks_behind(), before + 1); });
  }
}

TEST(Timeline, Rule40_AWritersPausesAreNotTakenForJitter) {
  Race race;
  Client& writer = race.join({});
  Client& watcher = race.join({});
  const EntityId id = race.spawn(Position{});
  race.world.assign_authority<Position>(race.world.entity_with(id), race.rig.connection_of(writer));
  double speed = 0;
  race.drive(writer, id, speed);
  const auto trail_in_a_run = [&] {
    speed = race_speed;
    race.run(1400ms);
    return race.world.get<Position>(race.world.entity_with(id)).x - Race::shown(watcher, id);
  };
  race.run(5s);
  const double before = trail_in_a_run();
  for (int tap = 0; tap < 10; ++tap) {
    speed = tap % 2 * race_speed;
    race.run(98ms);
  }
  EXPECT_NEAR(trail_in_a_run(), before, race_speed / 50);
}

}  // namespace
}  // namespace mayfly
