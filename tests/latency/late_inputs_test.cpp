#include <deque>

#include "race.h"

namespace mayfly {
namespace {

/// A player with a gun that takes ammunition and two ticks to reload.
struct LateInputs : ::testing::Test {
  LateInputs() {
    race.server.scene().add_system<InputSystem<Press, Position, Gun>>(race.server, step());
    race.world.assign_authority<Pad>(hero, race.rig.connection_of(client));
    race.run(500ms);
  }

  StepFunction<Press, Position, Gun> step() {
    return [this](const InputStep& step, const Press& input, Position& position, Gun& gun) {
      position.x += input.run * 10 * step.dt().count();
      gun.reload_ticks = std::max(gun.reload_ticks - 1, 0);
      if (!input.shoot_at || gun.reload_ticks != 0 || gun.ammunition == 0) return;
      gun = {gun.ammunition - 1, 2};
      step.once([&](World&) { shots[step.run()].insert(input.stamp.tick); });
    };
  }

  void predict(PredictionOptions options = {}) {
    client.scene().add_system<PredictionSystem<Press, Position, Gun>>(
        client, [this](World&, Entity) { return press; }, step(), options);
    client.scene().add_system<Listener>(missed);
    race.run(2s);
    missed.clear();
  }

  void stall(Duration length) {
    race.rig.link(client).hold();
    race.run(length);
    race.rig.link(client).release();
  }

  struct Listener final : System {
    explicit Listener(std::map<std::uint64_t, InputFate>& missed) : missed(missed) {}
    void update(World& world, const Frame&) override {
      for (auto [entity, inputs] : world.query<MissedInputs<Press>>())
        for (const auto& [input, fate] : inputs) EXPECT_TRUE(missed.emplace(input.stamp.tick, fate).second);
    }
    std::map<std::uint64_t, InputFate>& missed;
  };

  Press press;
  std::map<InputStep::Run, std::set<std::uint64_t>> shots;
  std::map<std::uint64_t, InputFate> missed;
  Race race;
  Client& client = race.join(far_away(1));
  Entity hero = race.world.spawn(Position{}, Gun{.ammunition = 1000}, Pad{});
};

TEST_F(LateInputs, Rule42_EveryShotOfAStallIsFiredAndPaidFor) {
  predict();
  for (const Duration length : {100ms, 280ms, 350ms, 500ms, 750ms}) {
    press = {.run = 1, .shoot_at = Point{}};
    stall(length);
    race.run(200ms);
    press = {};
    race.run(6s);
    EXPECT_EQ(shots[InputStep::Run::OnServer], shots[InputStep::Run::Predicted]) << Seconds(length).count();
  }
  EXPECT_GT(shots[InputStep::Run::OnServer].size(), 60U);
  EXPECT_EQ(race.world.get<Gun>(hero).ammunition, 1000 - std::ssize(shots[InputStep::Run::OnServer]));
  EXPECT_THAT(missed, ::testing::AllOf(::testing::Not(::testing::IsEmpty()),
                                       ::testing::Each(::testing::Pair(::testing::_, InputFate::Late))));
}

TEST_F(LateInputs, Rule42_PastTheBoundTheClientIsToldWhichWereDropped) {
  predict({.max_lead = 5s});
  press = {.shoot_at = Point{}};
  stall(2s);
  press = {};
  race.run(3s);
  std::set<std::uint64_t> accounted = shots[InputStep::Run::OnServer];
  EXPECT_NEAR(double(accounted.size()), 27, 4);
  for (const auto& [input, fate] : missed) {
    if (fate != InputFate::Dropped) continue;
    EXPECT_FALSE(shots[InputStep::Run::OnServer].contains(input));
    accounted.insert(input);
  }
  EXPECT_GT(accounted.size(), 60U);
}

TEST_F(LateInputs, ACheatGainsNoSpeedShotsOrAmmunition) {
  std::uint64_t number = 0;
  const Entity own = client.world().entity_with(race.world.id_of(hero));
  double last = 0;
  for (int burst = 0; burst < 20; ++burst) {
    for (int input = 0; input < 200; ++input)
      client.world().emit(own, Press{.stamp = {++number}, .run = 1, .shoot_at = Point{}});
    for (int tick = 0; tick < 40; ++tick) {
      race.rig.tick();
      const double x = race.world.get<Position>(hero).x;
      ASSERT_LE(x - std::exchange(last, x), 3 * 0.2 + 1e-6);
    }
  }
  const auto fired = std::ssize(shots[InputStep::Run::OnServer]);
  EXPECT_GT(fired, 200);
  // An honest player fires in every other tick, and this one had stood for half a second at the start.
  EXPECT_LE(fired, (20 * 40 + 25) / 2 + 1);
  EXPECT_EQ(race.world.get<Gun>(hero).ammunition, 1000 - fired);
  EXPECT_LE(last, 20 * 40 * 0.2);
}

TEST_F(LateInputs, WhatAnotherSystemWroteDuringTheStallStands) {
  predict();
  press = {.shoot_at = Point{}};
  race.rig.link(client).hold();
  race.run(500ms);
  const auto fired = std::ssize(shots[InputStep::Run::OnServer]);
  race.world.write<Gun>(hero).ammunition = 500;
  race.run(100ms);
  press = {};
  race.rig.link(client).release();
  race.run(2s);
  EXPECT_EQ(race.world.get<Gun>(hero).ammunition, 500 + fired - std::ssize(shots[InputStep::Run::OnServer]));
}

TEST_F(LateInputs, ACheatCannotSpendAnIdleStepTwice) {
  std::uint64_t number = 0;
  const Entity own = client.world().entity_with(race.world.id_of(hero));
  // The idle steps count for as much as the late inputs would.
  race.server.scene().add_system<InputSystem<Press, Climb>>(
      race.server, [](const InputStep&, const Press&, Climb& climb) { ++climb.speed; });
  race.world.add<Climb>(hero);
  const std::uint64_t first_tick = race.server.server_tick();
  Dice dice(1);
  for (int round = 0; round < 60; ++round) {
    for (const int count : {1, 1 + dice.below(60)}) {
      const double view_tick = double(race.server.server_tick()) - dice.below(2) * 40;
      for (int input = 0; input < count; ++input) client.world().emit(own, Press{.stamp = {++number, view_tick}});
      race.rig.tick(1 + dice.below(3));
    }
    race.rig.tick(dice.below(130));
    ASSERT_LE(race.world.get<Climb>(hero).speed, double(race.server.server_tick() - first_tick) * 1.001 + 1);
  }
}

// After an outage, TCP resends one segment, and sends the rest a round trip later.
TEST_F(LateInputs, Rule42_ABacklogThatArrivesInTwoPartsIsFiredToo) {
  const Entity own = client.world().entity_with(race.world.id_of(hero));
  std::deque<Press> unsent;
  std::uint64_t number = 0;
  for (int tick = 0; tick < 200; ++tick) {
    unsent.push_back({.stamp = {++number, double(race.server.server_tick())}, .shoot_at = Point{}});
    for (bool is_first = true; !unsent.empty() && (tick < 50 || tick >= 88 || (tick == 80 && is_first));
         is_first = false) {
      client.world().emit(own, unsent.front());
      unsent.pop_front();
    }
    race.rig.tick();
  }
  race.rig.tick(12);
  EXPECT_EQ(shots[InputStep::Run::OnServer].size(), 100U);
}

TEST_F(LateInputs, Rule42_ATriggerHeldThroughAStallFiresOnTheInputsThatTheClientShowed) {
  predict();
  press = {.shoot_at = Point{}};
  for (const testing::Direction direction : {testing::Direction::ToServer, testing::Direction::Both}) {
    for (Duration length = 240ms; length < 800ms; length += 60ms) {
      race.rig.link(client).hold(direction);
      race.run(length);
      race.rig.link(client).release();
      race.run(1500ms);
    }
  }
  press = {};
  race.run(1s);
  EXPECT_EQ(shots[InputStep::Run::OnServer], shots[InputStep::Run::Predicted]);
}

TEST_F(LateInputs, ALateInputChangesAParentWhole) {
  const Parent seat{race.spawn(Position{}), {.x = 1}};
  const auto board = [&](const InputStep&, const Press& input, Parent& link) {
    if (input.jump) link = seat;
  };
  race.world.add<Parent>(hero);
  race.server.scene().add_system<InputSystem<Press, Parent>>(race.server, board);
  predict();
  press.jump = true;
  race.rig.link(client).hold();
  race.run(60ms);
  press.jump = false;
  stall(600ms);
  race.run(1s);
  EXPECT_EQ(race.world.get<Parent>(hero), seat);
}

}  // namespace
}  // namespace mayfly
