#include "mayfly/gameplay.h"
#include "race.h"

namespace mayfly {
namespace {

TEST(LagCompensation, AShotThatIsOnTargetOnTheShootersScreenHits) {
  for (const std::uint32_t seed : seeds(4)) {
    SCOPED_TRACE(seed);
    Press dodge{.run = 1};
    Race race;
    race.take_inputs();
    const auto& history = race.server.scene().add_system<HistorySystem<Position, With<Pad>>>(race.server);
    Client& shooter = race.join(far_away(seed));
    Client& runner = race.join(far_away(seed + 100));
    race.predict(runner, dodge);
    const EntityId target = race.spawn_runner(runner);
    race.world.write<Position>(race.world.entity_with(race.spawn_runner(shooter))).z = -10;
    race.run(500ms);

    const auto aim = [&](World&, Entity) { return Press{.shoot_at = Point{.x = Race::shown(shooter, target)}}; };
    shooter.scene().add_system<RacePrediction>(shooter, aim, race.step());
    int shots = 0;
    int hits = 0;
    int hits_without = 0;
    race.on_shot = [&](const InputStep& step, const Press& shot, const Position& from) {
      if (step.run() != InputStep::Run::OnServer) return;
      const auto hits_at = [&](const Position& there) {
        // A millimetre across, where the runner makes 160 in a tick.
        return cast_ray({{from.x, from.z}, {shot.shoot_at->x, 0}}, {Circle{0.0005}}, {{there.x, there.z}}).has_value();
      };
      ++shots;
      hits += hits_at(history.at(race.world.entity_with(target), shot.stamp.view_tick).value());
      hits_without += hits_at(Race::read<Position>(race.server, target));
    };
    Dice dice(seed);
    race.run(20s, [&] {
      if (dice.one_in(30)) dodge.run = float(dice.below(3) - 1);
    });
    EXPECT_GT(shots, 950);
    EXPECT_EQ(hits, shots);
    EXPECT_LT(hits_without, shots / 2);
  }
}

TEST(LagCompensation, TheWindowBoundsAClaim) {
  Race race;
  const auto& history =
      race.server.scene().add_system<HistorySystem<Position>>(race.server, HistoryOptions<Position>{.window = 200ms});
  const Entity entity = race.world.spawn(Position{});
  const double a_metre_a_tick = 50;
  race.drive(race.server, race.world.id_of(entity), a_metre_a_tick);
  race.rig.tick(100);
  EXPECT_EQ(history.at(entity, 95.25)->x, 95.25);
  for (const double claim : {89.0, 0.0, -1e300, -double(INFINITY)}) EXPECT_EQ(history.at(entity, claim)->x, 90);
  for (const double claim : {101.0, double(INFINITY), double(NAN)}) EXPECT_EQ(history.at(entity, claim)->x, 100);
  EXPECT_FALSE(history.at(race.world.spawn(Position{}), 95));
  race.world.destroy(entity);
  EXPECT_FALSE(history.at(entity, 95));
  EXPECT_MISUSE(HistorySystem<Position>(race.server, {.window = -1s}), "window");
}

TEST(LagCompensation, BothSidesForgetAnEntityThatLeavesTheirFilters) {
  Race race;
  const auto& history = race.server.scene().add_system<HistorySystem<Climb, With<Pad>>>(race.server);
  Client& client = race.join({});
  client.scene().add_system<InterpolationSystem<Climb, With<Pad>>>(client);
  const Entity entity = race.world.spawn(Climb{}, Pad{});
  race.run(100ms);
  EXPECT_TRUE(history.at(entity, 0));
  EXPECT_EQ(client.world().query<Interpolated<Climb>>().count(), 1);
  race.world.remove<Pad>(entity);
  race.run(100ms);
  EXPECT_FALSE(history.at(entity, 0));
  EXPECT_EQ(client.world().query<Interpolated<Climb>>().count(), 0);
}

TEST(LagCompensation, NothingIsEverOnTheWayOfATeleport) {
  Race race;
  const auto& history =
      race.server.scene().add_system<HistorySystem<Position>>(race.server, HistoryOptions<Position>{.teleports = {3}});
  const Entity entity = race.world.spawn(Position{});
  race.rig.tick(10);
  race.world.write<Position>(entity).x = 40;
  race.rig.tick(5);
  EXPECT_EQ(history.at(entity, 10.9)->x, 0);
  EXPECT_EQ(history.at(entity, 11)->x, 40);
}

}  // namespace
}  // namespace mayfly
