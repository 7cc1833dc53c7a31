// One world, used by a program and by a shared library that has its own copy of every type's description.

#include "mayfly/gameplay/tween.h"
#include "mayfly/timeline/blend.h"
#include "platform/game_plugin.h"
#include "support/shared_library.h"
#include "support/story.h"

namespace mayfly::test {
namespace {

struct Marker {
  int value = 0;
};

class SharedLibraries : public ::testing::Test {
 protected:
  SharedLibraries() { EXPECT_NE(plugin.health_key, &detail::type_key<Health>); }

  void expect_one_game(const Schema& schema) {
    Rig rig{schema};
    Client& client = rig.join();
    World& world = rig.server().world();
    const Entity entity = world.spawn(Health{.current = 10});
    rig.tick(2);
    Tape<ReceivedUpdates<Health>> updates(client);
    int damage_seen = 0;
    const Subscription counting =
        client.scene().on<UpdateFrame>([&](const UpdateFrame&) { damage_seen += plugin.count_damage(client.world()); });
    plugin.damage(world, entity, 3);
    world.emit(entity, Damaged{20});
    rig.tick(2);
    ASSERT_EQ(updates.seen.size(), 1);
    EXPECT_EQ(updates.seen[0].current, 7);
    EXPECT_EQ(damage_seen, 23);
  }

  SharedLibrary library{GAME_PLUGIN};
  const GamePlugin& plugin = *library.function<const GamePlugin*()>("game_plugin")();
};

TEST_F(SharedLibraries, BothSeeTheSameComponentsButNotEachOthersUnnamedTypes) {
  Rig rig{game::schema()};
  World& world = rig.server().world();
  const Entity entity = world.spawn(Health{.current = 10});
  world.add(entity, Marker{2});
  EXPECT_EQ(plugin.decorate(world, entity), 10);
  EXPECT_EQ(world.get<Score>(entity).points, 7);
  EXPECT_EQ(world.get<Marker>(entity).value, 2);
}

TEST_F(SharedLibraries, WritesAndEventsReplicateWithTheProgramsSchema) { expect_one_game(game::schema()); }

TEST_F(SharedLibraries, WritesAndEventsReplicateWithTheLibrarysSchema) { expect_one_game(plugin.schema()); }

TEST_F(SharedLibraries, ItsValidatorJudgesWrites) {
  Rig rig{game::schema(), {.logger = Log::silent()}};
  plugin.refuse_negative_health(rig.server());
  Client& client = rig.join();
  World& world = rig.server().world();
  const Entity entity = world.spawn(Health{.current = 10});
  world.assign_authority<Health>(entity, rig.connection_of(client));
  for (const int value : {5, -1}) {
    rig.tick(3);
    client.world().write<Health>(client.world().entity_with(world.id_of(entity))).current = value;
  }
  rig.tick(3);
  EXPECT_EQ(world.get<Health>(entity).current, 5);
}

TEST_F(SharedLibraries, ItReadsARequestsContext) {
  EXPECT_EQ(plugin.points_in(Score{4}), 4);
  EXPECT_EQ(plugin.points_in(Marker{4}), -1);
}

TEST_F(SharedLibraries, ItsTweenReplacesThePrograms) {
  Rig rig{game::schema()};
  rig.server().scene().add_system<TweenSystem>();
  World& world = rig.server().world();
  const Entity entity = world.create_local(Score{});
  tween(world, entity, &Score::points, 100, {.duration = 2s});
  plugin.tween_score(world, entity, 10);
  rig.run_for(3s);
  EXPECT_EQ(world.get<Score>(entity).points, 10);
}

TEST_F(SharedLibraries, ItsAnglesTakeTheShortestArc) {
  const Angle from{0};
  const Angle to{6};
  Angle halfway = from;
  detail::shift(plugin.angle_table(), &halfway, &from, &to, 0.5);
  EXPECT_EQ(halfway, blend(from, to, 0.5));
}

}  // namespace
}  // namespace mayfly::test
