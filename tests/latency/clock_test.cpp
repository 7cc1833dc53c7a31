#include "race.h"
#include "support/scratch_folder.h"

namespace mayfly {
namespace {

TEST(ServerClock, EstimatesTheTickAndTheRoundTrip) {
  for (const double rate : {10.0, 50.0, 128.0}) {
    SCOPED_TRACE(rate);
    Race race({.loop = {.frames_per_second = rate}});
    Client& client = race.join(far_away(1));
    race.drive(race.server, race.spawn(Position{}), race_speed);
    race.run(5s);
    const ServerClock& clock = client.server_clock();
    EXPECT_DOUBLE_EQ(clock.tick_duration().count(), 1 / rate);
    EXPECT_GE(clock.round_trip(), 150ms);
    EXPECT_LE(clock.round_trip(), 210ms + 27ms + clock.tick_duration());
    race.run(2s, [&] {
      ASSERT_NEAR(clock.present_tick() / rate, double(race.server.server_tick()) / rate, 0.03 + 1.5 / rate);
    });
  }
}

TEST(ServerClock, TheDelayFollowsTheJitter) {
  std::vector<Seconds> delays;
  for (const Duration jitter : {0ms, 30ms, 150ms}) {
    Race race;
    Client& client = race.join({.delay = 75ms, .jitter = jitter});
    race.drive(race.server, race.spawn(Position{}), race_speed);
    race.run(10s);
    delays.push_back(client.server_clock().delay());
  }
  EXPECT_LT(delays[0], 25ms);
  EXPECT_GT(delays[1], delays[0]);
  EXPECT_LT(delays[1], 60ms);
  EXPECT_GT(delays[2], delays[1] + 20ms);
}

TEST(ServerClock, TheDelayShrinksAgainWhenTheLinkCalms) {
  Race race;
  Client& client = race.join({});
  race.drive(race.server, race.spawn(Position{}), race_speed);
  for (int stall = 0; stall < 8; ++stall) {
    race.rig.link(client).hold();
    race.run(150ms);
    race.rig.link(client).release();
    race.run(500ms);
  }
  EXPECT_GT(client.server_clock().delay(), 120ms);
  race.run(15s);
  EXPECT_LT(client.server_clock().delay(), 25ms);
}

TEST(ServerClock, KeepsTimeWhileNothingChanges) {
  Race race;
  Client& client = race.join(far_away(1));
  race.run(20s);
  EXPECT_LT(client.server_tick(), 100);
  EXPECT_NEAR(client.server_clock().present_tick(), double(race.server.server_tick()), 3);
}

TEST(ServerClock, FindsTheServerAgainAfterEitherHasPaused) {
  for (const bool is_servers : {true, false}) {
    Race race;
    Client& client = race.join(far_away(1));
    const EntityId id = race.spawn(Position{});
    race.drive(race.server, id, race_speed);
    race.run(2s);
    Loop& loop = is_servers ? race.server.scene().loop() : client.scene().loop();
    loop.pause();
    race.run(3s);
    loop.resume();
    race.run(1s);
    EXPECT_NEAR(client.server_clock().view_tick(), double(client.server_tick()) - 3, 3);
    EXPECT_THAT(race.watch(client, id, 2s), each_between(0.7 * drawn_stride, 1.3 * drawn_stride));
  }
}

TEST(ServerClock, AHitchOrAShortPauseLeavesNoLastingDelay) {
  for (const Duration stop : {100ms, 300ms, 450ms, 700ms, 900ms}) {
    for (const bool is_pause : {true, false}) {
      SCOPED_TRACE(::testing::Message() << Seconds(stop).count() << (is_pause ? " s of pause" : " s of hitch"));
      Race race;
      Client& client = race.join(far_away(1));
      const EntityId id = race.spawn(Position{});
      race.drive(race.server, id, race_speed);
      race.run(5s);
      const auto ticks_behind = [&] { return double(race.server.server_tick()) - client.server_clock().view_tick(); };
      double before = 0;
      race.run(1s, [&] { before = std::max(before, ticks_behind()); });
      is_pause ? client.scene().loop().pause() : race.clients.clear();
      race.run(stop);
      client.scene().loop().resume();
      race.clients = {&client};
      race.run(300ms);
      // A clock that starts afresh keeps two ticks further back for a second, and may start from a late tick.
      race.run(3s, [&] { ASSERT_LT(ticks_behind(), before + 3.5); });
      EXPECT_THAT(race.watch(client, id, 2s), each_between(0.8 * drawn_stride, 1.2 * drawn_stride));
    }
  }
}

TEST(ServerClock, FollowsSlowMotionThatBothSidesSet) {
  Race race;
  Client& client = race.join(far_away(1));
  const EntityId id = race.spawn(Position{});
  race.drive(race.server, id, race_speed);
  race.run(2s);
  race.server.scene().loop().set_time_scale(0.5);
  client.scene().loop().set_time_scale(0.5);
  EXPECT_THAT(race.watch(client, id, 10s), each_between(0.4 * drawn_stride, 0.6 * drawn_stride));
}

TEST(ServerClock, RunsForAnEngineWithItsOwnLoop) {
  Race race;
  Client& client = race.rig.join();
  const ServerClock& clock = client.server_clock();
  race.drive(race.server, race.spawn(Position{}), race_speed);
  for (int frame = 0; frame < 300; ++frame) {
    race.rig.advance(16ms);
    race.server.step();
    testing::Rig::frame(client);
  }
  EXPECT_NEAR(clock.view_tick(), double(race.server.server_tick()) - 1.5, 1.5);
}

TEST(ServerClock, AReplayHasTheSameFigures) {
  const test::ScratchFolder folder;
  const auto note = [](Client& client, std::vector<std::array<double, 3>>& figures) {
    return client.scene().on<UpdateFrame>([&client, &figures, &clock = client.server_clock()](const Frame&) {
      if (client.synchronized())
        figures.push_back({clock.present_tick(), clock.round_trip().count(), clock.delay().count()});
    });
  };
  std::vector<std::array<double, 3>> live;
  std::vector<std::array<double, 3>> replayed;
  Race race({.loop = {.frames_per_second = 30}});
  race.drive(race.server, race.spawn(Position{}), race_speed);
  Client& client = race.rig.add_client({.capture = {.file = "own.mayfly"}, .link_conditions = far_away(1)});
  const Subscription first = note(client, live);
  race.rig.run_for(2s);
  client.scene().loop().pause();
  race.rig.run_for(500ms);
  client.scene().loop().resume();
  race.rig.run_for(1s);
  race.rig.remove_client(client);
  const Subscription second = note(race.rig.add_client({.url = "replay://own.mayfly"}), replayed);
  race.rig.run_for(4s);
  EXPECT_GT(live.size(), 100);
  EXPECT_EQ(replayed, live);
}

}  // namespace
}  // namespace mayfly
