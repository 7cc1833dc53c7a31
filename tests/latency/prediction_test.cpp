#include "mayfly/gameplay.h"
#include "race.h"

namespace mayfly {
namespace {

struct Predicting : ::testing::Test {
  Predicting() { race.take_inputs(); }

  double predicted() { return Race::read<Predicted<Position>>(client, id).value.x; }
  double actual() { return Race::read<Position>(race.server, id).x; }

  Press press;
  Race race;
  Client& client = race.join(far_away(1));
  RacePrediction& prediction = race.predict(client, press, {.snap_distance = 10});
  EntityId id = race.spawn_runner(client);
};

TEST_F(Predicting, TheLocalPlayerMovesInTheFrameOfTheKeyPress) {
  for (const float run : {1.0F, -1.0F, 1.0F}) {
    const std::uint64_t frame = client.scene().frame().number;
    const double before = Race::shown(client, id);
    const double servers = actual();
    press.run = run;
    while (client.scene().frame().number == frame) race.run(Race::draw_period);
    EXPECT_EQ(client.scene().frame().number, frame + 1);
    EXPECT_GT((Race::shown(client, id) - before) * run, 0);
    EXPECT_NEAR(predicted() - before, race_speed / 50 * run, 1e-9);
    EXPECT_EQ(actual(), servers);
    press.run = 0;
    race.run(1s);
  }
}

TEST(Prediction, UndisturbedMovementNeedsNoCorrection) {
  for (const std::uint32_t seed : seeds(3)) {
    for (const LoopOptions& loop : {LoopOptions{}, {144}, {30}, {.step_type = StepType::Variable}}) {
      SCOPED_TRACE(::testing::Message() << "seed " << seed << " at " << loop.frames_per_second << " Hz");
      Press press;
      Race race({.position_precision = seed % 2 == 0 ? 0 : 0.01});
      race.take_inputs();
      Client& client = race.join(far_away(seed), {}, {.loop = loop});
      const RacePrediction& prediction = race.predict(client, press);
      const EntityId id = race.spawn_runner(client);
      Dice dice(seed);
      race.run(15s, [&] {
        if (dice.one_in(20)) press = {.run = float(dice.below(15) - 4) / 10, .jump = dice.one_in(3)};
      });
      press = {};
      race.run(2s);
      EXPECT_EQ(prediction.corrections(), 0);
      EXPECT_GT(Race::read<Position>(race.server, id).x, 10);
      EXPECT_EQ(Race::read<Predicted<Position>>(client, id).value, Race::read<Position>(race.server, id));
      press.run = 1;
      race.run(100ms);
      EXPECT_THAT(race.watch(client, id, 1s), each_between(0.95 * drawn_stride, 1.05 * drawn_stride));
    }
  }
}

TEST_F(Predicting, NorUnderABudgetAndARateCap) {
  race.server.set_interest(race.rig.connection_of(client), {{.max_rate = 2}});
  race.server.set_budget(race.rig.connection_of(client), 10);
  press = {.run = 1, .jump = true};
  race.run(5s);
  EXPECT_GT(actual(), 30);
  EXPECT_EQ(prediction.corrections(), 0);
}

TEST_F(Predicting, ItAgreesAgainAfterAResume) {
  press.run = 1;
  race.run(1s);
  race.rig.link(client).cut();
  race.run(3s);
  ASSERT_EQ(client.state(), ClientState::Connected);
  const std::uint64_t corrections = prediction.corrections();
  race.run(1s);
  press = {};
  race.run(3s);
  EXPECT_LE(prediction.corrections(), corrections + 10);
  EXPECT_EQ(predicted(), actual());
}

TEST_F(Predicting, ACorrectionReplaysTheLaterInputsAndFadesIn) {
  press.run = 1;
  race.run(1s);
  const double lead = predicted() - actual();
  race.world.write<Position>(race.world.entity_with(id)).x += 2.004;
  EXPECT_THAT(race.watch(client, id, 1500ms), each_between(0.95 * drawn_stride, 4 * drawn_stride));
  EXPECT_EQ(prediction.corrections(), 1);
  EXPECT_GE(race.steps[InputStep::Run::Replayed], 7);
  EXPECT_NEAR(predicted() - actual(), lead, 0.35);
  press = {};
  race.run(1s);
  EXPECT_EQ(Race::shown(client, id), actual());
}

TEST_F(Predicting, ALargeErrorSnaps) {
  race.world.write<Position>(race.world.entity_with(id)).x = 50;
  std::set<double> places;
  race.run(1s, [&] { places.insert(Race::read<Predicted<Position>>(client, id).smoothed.x); });
  EXPECT_THAT(places, ::testing::ElementsAre(0, 50));
}

TEST_F(Predicting, AReplayedStepDoesNotFireAgain) {
  std::map<InputStep::Run, std::multiset<std::uint64_t>> shots;
  race.on_shot = [&](const InputStep& step, const Press& shot, const Position&) {
    shots[step.run()].insert(shot.stamp.tick);
  };
  press.shoot_at.emplace();
  race.run(1s, [&] { race.world.write<Position>(race.world.entity_with(id)).x += 0.1; });
  press = {};
  race.run(1s);
  EXPECT_GT(race.steps[InputStep::Run::Replayed], 300);
  EXPECT_THAT(shots[InputStep::Run::Replayed], ::testing::IsEmpty());
  EXPECT_NEAR(double(shots[InputStep::Run::Predicted].size()), 50, 1);
  EXPECT_EQ(shots[InputStep::Run::Predicted], shots[InputStep::Run::OnServer]);
}

TEST_F(Predicting, ItWaitsForAServerThatDoesNotAnswer) {
  // So that the inputs from before the server took any have been answered.
  race.run(1s);
  press.run = 1;
  race.rig.link(client).hold(testing::Direction::ToServer);
  race.run(3s);
  EXPECT_THAT(predicted(), ::testing::AllOf(::testing::Gt(6), ::testing::Le(8.001)));
  race.rig.link(client).release();
  press = {};
  race.run(2s);
  EXPECT_EQ(predicted(), actual());
}

TEST(Prediction, GoesOnWhenAServerStartsToTakeInputsLate) {
  const Press press{.run = 1};
  Race race;
  Client& client = race.join(far_away(1));
  race.predict(client, press);
  const EntityId id = race.spawn_runner(client);
  race.run(5s);
  race.take_inputs();
  race.run(3s);
  const double actual = Race::read<Position>(race.server, id).x;
  EXPECT_GT(actual, 2 * race_speed);
  EXPECT_NEAR(Race::shown(client, id), actual + 1, 1);
}

TEST_F(Predicting, WhileItIsDisabledTheServersValuesAreShown) {
  press.run = 1;
  race.run(1s);
  prediction.set_enabled(false);
  race.run(1s);
  race.world.write<Position>(race.world.entity_with(id)).x = 500;
  race.run(2s);
  EXPECT_EQ(Race::shown(client, id), 500);
  prediction.set_enabled(true);
  race.run(1s);
  EXPECT_GT(predicted(), 507);
}

TEST_F(Predicting, OthersSeeItRunSteadilyAndNoneOfItsInputs) {
  Client& watcher = race.join(far_away(2));
  int overheard = 0;
  const Subscription listening = watcher.scene().on<UpdateFrame>([&](const Frame&) {
    overheard += int(watcher.world().query<ReceivedEvents<Press>>().count() +
                     watcher.world().query<ReceivedEvents<InputsApplied>>().count());
  });
  press.run = 1;
  race.run(1s);
  EXPECT_THAT(race.watch(watcher, id, 20s), each_between(0.8 * drawn_stride, 2.2 * drawn_stride));
  EXPECT_EQ(overheard, 0);
}

TEST_F(Predicting, HandingTheControlsOnShowsNoSnapBack) {
  Client& next = race.join(far_away(2));
  race.predict(next, press);
  press.run = 1;
  race.run(1s);
  race.hand_pad(id, next);
  EXPECT_THAT(race.watch(client, id, 2s), each_between(-1e-9, 2.2 * drawn_stride));
  EXPECT_FALSE(client.world().has<Predicted<Position>>(client.world().entity_with(id)));
  EXPECT_EQ(prediction.corrections(), 0);
  press = {};
  race.run(1s);
  EXPECT_EQ(Race::read<Predicted<Position>>(next, id).value.x, actual());
}

TEST_F(Predicting, StateMayComeAndGo) {
  press.run = 1;
  const Entity entity = race.world.entity_with(id);
  race.world.remove<Climb>(entity);
  race.run(1s);
  EXPECT_EQ(actual(), 0);
  EXPECT_FALSE(client.world().has<Predicted<Position>>(client.world().entity_with(id)));
  race.world.add(entity, Climb{});
  race.run(2s);
  EXPECT_GT(actual(), 10);
  race.world.destroy(entity);
  race.run(1s);
  EXPECT_TRUE(client.world().query<Predicted<Position>>().empty());
}

TEST(Prediction, SlidingAlongWallsNeedsNoCorrection) {
  Race race;
  Client& client = race.join(far_away(1));
  const auto step_in = [](Peer& peer, int order) {
    for (int tile = 0; tile < 40; ++tile) {
      const double x = order > 0 ? tile : 39 - tile;
      peer.world().create_local(Transform{{x, 1 + std::sin(x) / 3}, x}, Collider{Rect{{1.5, 1}}});
    }
    return [&walls = peer.scene().add_system<CollisionSystem>()](const InputStep&, const Press& press, Position& at) {
      const Vec2 end = walls.slide({Circle{0.4}}, {{at.x, at.z}}, Vec2{0.13, 0.03} * double(press.run)).position;
      at = {.x = end.x, .z = end.y};
    };
  };
  race.server.scene().add_system<InputSystem<Press, Position>>(race.server, step_in(race.server, 1));
  const auto& prediction = client.scene().add_system<PredictionSystem<Press, Position>>(
      client, [](World&, Entity) { return Press{.run = 1}; }, step_in(client, -1));
  const EntityId id = race.spawn_runner(client);
  race.run(4s);
  EXPECT_GT(Race::read<Position>(race.server, id).x, 1);
  EXPECT_LT(Race::read<Position>(race.server, id).z, 1);
  EXPECT_EQ(prediction.corrections(), 0);
}

TEST(Prediction, Rule42_AnEntityMovesAtItsStepsSpeedWhateverThePrecision) {
  for (const double precision : {0.01, 1.0}) {
    for (const double speed : {0.2, 0.7, 1.3, 4.2}) {
      SCOPED_TRACE(::testing::Message() << speed << " at a precision of " << precision);
      Press press;
      Race race({.position_precision = precision});
      race.take_inputs();
      Client& client = race.join(far_away(1));
      const RacePrediction& prediction = race.predict(client, press);
      const EntityId id = race.spawn_runner(client);
      press.run = float(speed / race_speed);
      race.run(1s);
      const double before = Race::read<Position>(race.server, id).x;
      const double stride = speed * Seconds(Race::draw_period).count();
      EXPECT_THAT(race.watch(client, id, 4998ms), each_between(0.95 * stride, 1.05 * stride));
      EXPECT_NEAR((Race::read<Position>(race.server, id).x - before) / 5, speed, speed / 100);
      EXPECT_EQ(prediction.corrections(), 0);

      // One correction is enough, although the client is sent the rounded value.
      race.world.write<Position>(race.world.entity_with(id)).x += 3.1234;
      race.run(3s);
      EXPECT_EQ(prediction.corrections(), 1);
    }
  }
}

TEST(Prediction, Rule41_OnesOwnTeleportIsNeverDrawnHalfway) {
  for (const double rate : {30, 60, 144}) {
    SCOPED_TRACE(rate);
    Press press;
    Race race;
    race.take_inputs();
    Client& client = race.join(far_away(1), {.teleports = {3}}, {.loop = {.frames_per_second = rate}});
    client.scene().add_system<RacePrediction>(
        client, [&](World&, Entity) { return std::exchange(press, {}); }, race.step());
    const EntityId id = race.spawn_runner(client);
    std::set<double> places;
    press.blink = true;
    race.run(1s, [&] { places.insert(Race::shown(client, id)); });
    race.world.write<Position>(race.world.entity_with(id)).x = 50;
    race.run(1s, [&] { places.insert(Race::shown(client, id)); });
    places.erase(0);
    EXPECT_THAT(places, ::testing::ElementsAre(4, 50));
  }
}

TEST(Prediction, TheUnroundedStateGoesOnlyToAClientThatMayReadIt) {
  Race race;
  race.take_inputs();
  Client& client = race.join({});
  const EntityId id = race.spawn_runner(client);
  Access access;
  set_readers<Position>(access, {.any_of = {"nobody"}});
  race.world.add(race.world.entity_with(id), access);
  std::set<std::uint32_t> heard;
  const Subscription listening = client.scene().on<UpdateFrame>([&](const Frame&) {
    client.world().emit(client.world().entity_with(id), Press{.run = 1, .jump = true});
    for (auto [entity, answers] : client.world().query<ReceivedEvents<InputsApplied>>()) {
      for (const InputsApplied& answer : answers)
        for (const auto& [component, bytes] : answer.unrounded) heard.insert(component);
    }
  });
  race.run(1s);
  EXPECT_THAT(heard, ::testing::ElementsAre(component_id<Climb>));
}

TEST(Prediction, AStepCannotWriteWhatItsClientHasAuthorityOver) {
  Race race;
  Client& client = race.join({});
  const EntityId flag = race.spawn(Position{});
  race.world.assign_authority<Position>(race.world.entity_with(flag), race.rig.connection_of(client));
  race.run(200ms);
  std::map<InputStep::Run, bool> has_written;
  const auto step = [&](const InputStep& context, const Press&, Climb&) {
    has_written[context.run()] |= context.write<Position>(context.world().entity_with(flag)) != nullptr;
  };
  race.server.scene().add_system<InputSystem<Press, Climb>>(race.server, step);
  client.scene().add_system<PredictionSystem<Press, Climb>>(client, [](World&, Entity) { return Press{}; }, step);
  race.spawn_runner(client);
  EXPECT_EQ(has_written,
            (std::map<InputStep::Run, bool>{{InputStep::Run::OnServer, false}, {InputStep::Run::Predicted, false}}));
}

}  // namespace
}  // namespace mayfly
