#include "race.h"

namespace mayfly {
namespace {

constexpr double shell_speed = 20;

struct Flight final : System {
  void update(World& world, const Frame& frame) override {
    for (auto [shell, position] : world.query<Write<Position>, With<Shell>>())
      position.x += shell_speed * frame.dt.count();
    for (auto [shell, removed] : world.query<EntityRemoved>()) removals.emplace_back(shell, removed.reason);
  }
  std::vector<std::pair<Entity, RemovalReason>> removals;
};

struct Sound {
  int loudness;
};

class PredictedSpawns : public ::testing::TestWithParam<double> {
 protected:
  PredictedSpawns() {
    race.server.scene().add_system<Flight>();
    race.server.scene().add_system<InputSystem<Press, Position>>(race.server, step());
    client.scene().add_system<PredictionSystem<Press, Position>>(
        client, [this](World&, Entity) { return std::exchange(press, {}); }, step(), PredictionOptions{.max_lead = 5s});
    race.drive(race.server, race.spawn(Position{}), race_speed);
    race.spawn_runner(client);
    race.run(2s);
  }

  StepFunction<Press, Position> step() {
    return [this](const InputStep& step, const Press& input, Position& position) {
      if (!input.shoot_at || (is_jammed && step.run() == InputStep::Run::OnServer)) return;
      const Entity shell = step.spawn(Shell{input.stamp.tick}, position, Sound{3});
      if (step.run() == InputStep::Run::Predicted) predicted = shell;
      if (step.run() == InputStep::Run::OnServer) real = shell;
    };
  }

  void shoot() {
    predicted = {};
    press.shoot_at.emplace();
    while (!predicted) race.run(Race::draw_period);
  }
  double drawn() { return client.world().get<Interpolated<Position>>(predicted).value.x; }

  Press press;
  bool is_jammed = false;
  Entity predicted;
  Entity real;
  Race race;
  Client& client = race.join(far_away(1), {.teleports = {3}}, {.loop = {.frames_per_second = GetParam()}});
  Flight& flight = client.scene().add_system<Flight>();
};

TEST_P(PredictedSpawns, OneIsShownAtOnceAndTakenOverUnderItsHandleWithNoJump) {
  for (int shot = 0; shot < 5; ++shot) {
    shoot();
    EXPECT_TRUE(client.world().has<PredictedSpawn>(predicted));
    client.world().write<Sound>(predicted).loudness = 9;
    race.run(Race::draw_period);
    std::vector<double> strides;
    double last = drawn();
    race.run(2s, [&] {
      strides.push_back((drawn() - std::exchange(last, drawn())) / Seconds(Race::draw_period).count());
      ASSERT_EQ(client.world().query<Shell>().count(), 1U);
    });
    EXPECT_THAT(strides, each_between(0.5 * shell_speed, 1.15 * shell_speed));
    EXPECT_EQ(client.world().entity_with(race.world.id_of(real)), predicted);
    EXPECT_FALSE(client.world().has<PredictedSpawn>(predicted));
    EXPECT_EQ(client.world().get<Sound>(predicted).loudness, 9);
    EXPECT_LT(drawn(), client.world().get<Position>(predicted).x) << "it has joined the other entities' timeline";
    EXPECT_THAT(flight.removals, ::testing::SizeIs(shot));
    race.world.destroy(real);
    race.run(500ms);
  }
}

TEST_P(PredictedSpawns, OneThatTheServerDidNotMakeIsRemovedWithAReason) {
  is_jammed = true;
  shoot();
  const Entity refused = predicted;
  race.run(1s);
  is_jammed = false;
  race.rig.link(client).hold();
  shoot();
  race.run(2s);
  race.rig.link(client).release();
  race.run(1s);
  EXPECT_THAT(flight.removals, ::testing::ElementsAre(std::pair(refused, RemovalReason::Mispredicted),
                                                      std::pair(predicted, RemovalReason::InputDropped)));
  EXPECT_FALSE(client.world().exists(predicted));
}

TEST_P(PredictedSpawns, OneIsMatchedThroughAStallAndUnderABudget) {
  race.server.set_budget(race.rig.connection_of(client), 1);
  race.rig.link(client).hold();
  shoot();
  race.run(500ms);
  race.rig.link(client).release();
  race.run(500ms);
  EXPECT_EQ(client.world().entity_with(race.world.id_of(real)), predicted);
}

TEST_P(PredictedSpawns, OneThatIsTakenOverAfterAStallDoesNotJump) {
  for (const testing::Direction direction : {testing::Direction::ToClient, testing::Direction::Both}) {
    for (const Duration length : {300ms, 500ms, 800ms}) {
      race.rig.link(client).hold(direction);
      shoot();
      race.run(Race::draw_period);
      std::vector<double> strides;
      double last = drawn();
      const auto measure = [&] {
        strides.push_back((drawn() - std::exchange(last, drawn())) / Seconds(Race::draw_period).count());
      };
      race.run(length, measure);
      race.rig.link(client).release();
      race.run(3s, measure);
      EXPECT_THAT(strides, each_between(0, 1.5 * shell_speed)) << Seconds(length).count();
      race.world.destroy(real);
      race.run(5s);
    }
  }
}

TEST_P(PredictedSpawns, OneThatEndsInItsFirstTickIsMatchedAndGetsItsEvents) {
  struct Fuse : System {
    Fuse() : System({.priority = priority::lowest}) {}
    void update(World& world, const Frame& /*frame*/) override {
      for (const auto& [shell, values] : world.query<Shell>()) {
        world.emit(shell, Burst{});
        world.destroy(shell);
      }
    }
  };
  race.server.scene().add_system<Fuse>();
  int bursts = 0;
  const Subscription listening = client.scene().on<UpdateFrame>(
      [&](const Frame&) { bursts += int(client.world().has<ReceivedEvents<Burst>>(predicted)); });
  shoot();
  race.run(1s);
  EXPECT_EQ(bursts, 1);
  EXPECT_THAT(flight.removals, ::testing::ElementsAre(std::pair(predicted, RemovalReason::Deleted)));
}

TEST_P(PredictedSpawns, NoneOutlivesItsConnection) {
  shoot();
  client.disconnect();
  race.run(200ms);
  EXPECT_THAT(flight.removals, ::testing::Contains(std::pair(predicted, RemovalReason::Disconnected)));
  EXPECT_TRUE(client.world().query<Interpolated<Position>>().empty());
}

INSTANTIATE_TEST_SUITE_P(AtAFrameRate, PredictedSpawns, ::testing::Values(50, 60, 144));

}  // namespace
}  // namespace mayfly
