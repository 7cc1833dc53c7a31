#include "race.h"

namespace mayfly {
namespace {

/// A client that sends inputs by hand.
struct Inputs : ::testing::Test {
  Inputs() { race.take_inputs(); }

  void send(int count, Press press = {.run = 1}) {
    for (int input = 0; input < count; ++input) {
      press.stamp.tick = ++sent;
      client.world().emit(client.world().entity_with(id), press);
    }
  }
  /// How many inputs have moved it.
  int strides() { return int(std::lround(Race::read<Position>(race.server, id).x / (race_speed / 50))); }

  Race race;
  Client& client = race.join({});
  EntityId id = race.spawn_runner(client);
  std::uint64_t sent = 0;
};

TEST_F(Inputs, ExtraOnesGainNoSpeed) {
  for (const int each_tick : {2, 50}) {
    const int before = strides();
    for (int tick = 0; tick < 500; ++tick) {
      send(each_tick);
      race.rig.tick();
    }
    // At first it may make up for the quarter of a second in which it stood waiting.
    EXPECT_THAT(strides() - before, ::testing::AllOf(::testing::Ge(499), ::testing::Le(each_tick == 2 ? 515 : 501)));
  }
}

TEST_F(Inputs, NorDoesSavingThemUp) {
  for (int burst = 0; burst < 10; ++burst) {
    race.rig.tick(50);
    const int before = strides();
    send(1000);
    race.rig.tick(10);
    EXPECT_LE(strides() - before, 10 + 15);
  }
}

TEST_F(Inputs, AShortStallLosesNoneAndLeavesNoLastingDelay) {
  for (int tick = 0; tick < 400; ++tick) {
    if (tick == 50) race.rig.link(client).hold();
    if (tick == 60) race.rig.link(client).release();
    send(1);
    race.rig.tick();
  }
  EXPECT_GE(strides(), 398);
  race.rig.tick(5);
  EXPECT_EQ(strides(), 400);
}

TEST_F(Inputs, AClockThatIsAHairFastLosesNone) {
  for (int tick = 0; tick < 40'000; ++tick) {
    send(tick % 1250 == 0 ? 2 : 1);
    race.rig.tick();
  }
  race.rig.tick(5);
  EXPECT_EQ(strides(), sent);
}

TEST_F(Inputs, WithholdingThemDoesNotStopAFall) {
  send(10, {.jump = true});
  race.rig.tick(15);
  EXPECT_GT(Race::read<Position>(race.server, id).y, 0.5);
  race.rig.tick(70);
  EXPECT_EQ(Race::read<Position>(race.server, id).y, 0);
}

TEST_F(Inputs, NorDoesSendingFewSlowItDown) {
  for (const int period : {2, 3, 5, 14, 15, 16, 30}) {
    race.steps.clear();
    for (int tick = 0; tick < 1000; ++tick) {
      send(tick % period == 0 ? 1 : 0);
      race.rig.tick();
    }
    EXPECT_GE(race.steps[InputStep::Run::OnServer], 980 - 15) << period;
    EXPECT_LE(race.steps[InputStep::Run::OnServer], 1000 + 15) << period;
  }
}

TEST_F(Inputs, AShortStallAddsNoStepHoweverLongItHasPlayed) {
  for (int tick = 0; tick < 20'000; ++tick) {
    if (tick == 5) race.steps.clear();
    if (tick % 1000 == 50) race.rig.link(client).hold();
    if (tick % 1000 == 60) race.rig.link(client).release();
    send(1);
    race.rig.tick();
  }
  EXPECT_NEAR(race.steps[InputStep::Run::OnServer], 20'000 - 5, 2);
  EXPECT_NEAR(strides(), 20'000, 3);
}

TEST_F(Inputs, AStepMayDestroyItsEntity) {
  race.on_shot = [&](const InputStep& step, const Press&, const Position&) { race.world.destroy(step.entity()); };
  send(20, {.shoot_at = Point{}});
  race.rig.tick(5);
  EXPECT_TRUE(client.world().query<Pad>().empty());
}

TEST_F(Inputs, BadOptionsAreRefused) {
  EXPECT_MISUSE(race.take_inputs({.max_buffer = -1s}), "from 0 to 60 seconds");
  EXPECT_MISUSE(race.take_inputs({.clock_tolerance = NAN}), "clock_tolerance");
}

}  // namespace
}  // namespace mayfly
