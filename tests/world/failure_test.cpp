#include "roaming_game.h"

namespace mayfly::detail {
namespace {

using namespace std::chrono_literals;

bool has_all_once(RoamingGame& game) {
  return std::ranges::all_of(std::array{&game.walkers, &game.children, &game.scenery}, [&](const auto* ids) {
    return std::ranges::all_of(*ids, [&](EntityId id) { return game.owner_of(id) != nullptr; });
  });
}

TEST(WorldFailure, ADeadServersCellsRunElsewhereWithinFiveSeconds) {
  RoamingGame game;
  game.start(3);
  game.settle();
  Client& watcher = game.rig.join(game.rig.nodes.back(), "watcher");
  const Observations seen(watcher);
  game.rig.crash(game.rig.nodes.front());
  EXPECT_FALSE(has_all_once(game));
  ASSERT_TRUE(game.rig.run_until([&] { return has_all_once(game); }, 5s)) << game.rig.logs();
  game.settle();
  EXPECT_EQ(seen.removals, 0);
}

TEST(WorldFailure, ADeadServersClientGetsItsCharacterBackOnAnother) {
  RoamingGame game;
  game.start(3);
  Client& client = game.rig.join(game.rig.nodes.front(), "ann");
  game.rig.run_for(1s);
  const EntityId id = client.world().id_of(RoamingGame::avatar_in(client));
  client.world().write<Position>(RoamingGame::avatar_in(client)).x = 700;
  game.rig.run_for(2s);
  int connections = 0;
  client.scene().add_system<Script>(
      [&](World& world) { connections += static_cast<int>(world.query<Connected>().count()); });
  game.rig.crash(game.rig.nodes.front());
  ASSERT_TRUE(game.rig.run_until([&] {
    return connections == 1 && client.world().alive(RoamingGame::avatar_in(client));
  })) << game.rig.logs();
  EXPECT_EQ(client.world().id_of(RoamingGame::avatar_in(client)), id);
  EXPECT_EQ(client.world().get<Position>(RoamingGame::avatar_in(client)).x, 700);
}

TEST(WorldFailure, AClientFindsAServerThatStartedAfterItJoined) {
  RoamingGame game;
  game.start(1);
  Client& client = game.rig.join(game.rig.nodes.front(), "ann");
  for (int replacement = 0; replacement < 3; ++replacement) {
    game.rig.add_server();
    game.rig.run_for(1s);
    game.rig.crash(game.rig.nodes.front());
    game.rig.run_for(8s);
    ASSERT_EQ(client.state(), ClientState::Connected) << game.rig.logs();
    EXPECT_TRUE(client.world().alive(RoamingGame::avatar_in(client)));
  }
}

TEST(WorldFailure, APlayerKeepsItsCharacterWhenThatOnesServerDies) {
  RoamingGame game;
  game.start(2);
  WorldRig::Node& far = *game.owner_of(game.scenery.back());
  Client& client = game.rig.join(*game.owner_of(game.scenery.front()), "ann");
  game.rig.run_for(1s);
  const Entity avatar = RoamingGame::avatar_in(client);
  client.world().write<Position>(avatar).x = 790;
  game.rig.run_for(2s);
  ASSERT_EQ(game.owner_of(client.world().id_of(avatar)), &far);
  game.rig.crash(far);
  game.rig.run_for(6s);
  ASSERT_EQ(RoamingGame::avatar_in(client), avatar) << game.rig.logs();
  client.world().write<Position>(avatar).y = 33;
  game.rig.run_for(1s);
  EXPECT_EQ(game.value_of<Position>(client.world().id_of(avatar)), (Position{790, 33}));

  World& world = game.rig.nodes.front().world();
  world.assign_authority<Position>(world.entity_with(client.world().id_of(avatar)), world.connection());
  game.rig.run_for(1s);
  EXPECT_FALSE(client.world().has_authority<Position>(avatar));
}

TEST(WorldFailure, ALoadThatTimesOutDoesNotKeepItsEntityFromBeingRecovered) {
  RoamingGame game;
  game.start(2);
  game.settle();
  WorldRig::Node& near = *game.owner_of(game.scenery.front());
  WorldRig::Node& far = *game.owner_of(game.scenery.back());
  const EntityId bank = far.world().id_of(far.world().spawn(Position{790}, Persistent{"bank"}));
  game.rig.run_for(2s);
  game.rig.crash(far);
  near.store->latency = [] { return 120ms; };
  for (int tick = 0; tick < 120; ++tick, game.rig.tick())
    near.world().request<LoadEntity>({.key = "bank"}, {.timeout = 100ms});
  game.settle();
  EXPECT_EQ(game.owner_of(bank), &near);
}

TEST(WorldFailure, AServerThatIsStartingWhenTheLastOtherDiesRecoversTheWorld) {
  RoamingGame game;
  game.start(1);
  WorldRig::Node& starting = game.rig.add_server();
  starting.has_bus = false;
  game.rig.crash(game.rig.nodes.front());
  game.rig.run_for(5s);
  starting.has_bus = true;
  EXPECT_TRUE(game.rig.run_until([&] { return has_all_once(game); }, 2s)) << game.rig.logs();
}

TEST(WorldFailure, AfterAllServersHaveDiedTheNextStartsTheWorldAgain) {
  for (const Duration pause : {0s, 8s}) {
    RoamingGame game;
    game.start(2);
    while (!game.rig.nodes.empty()) game.rig.crash(game.rig.nodes.front());
    game.rig.run_for(pause);
    const WorldRig::Node& next = game.rig.add_server({.size = 2 * WorldRig::cell_size});
    EXPECT_TRUE(next.server->starts_world());
    for (const EntityId id : game.walkers) EXPECT_TRUE(next.owns(id));
  }
}

TEST(WorldFailure, AStepOfTheStoresClockStopsNoServer) {
  RoamingGame game;
  game.start(3);
  game.rig.run_for(12s);
  for (const Duration step : {15s, -3600s, 2s}) {
    const int steps_before = game.value_of<game::Health>(game.walkers.front()).maximum;
    for (WorldRig::Node& node : game.rig.nodes) node.store->clock_step += step;
    game.rig.run_for(12s);
    game.settle();
    game.is_moving = true;
    ASSERT_TRUE(has_all_once(game)) << game.rig.logs();
    EXPECT_GT(game.value_of<game::Health>(game.walkers.front()).maximum, steps_before + 220);
    for (const WorldRig::Node& node : game.rig.nodes) {
      EXPECT_FALSE(node.member->has_lost_lease());
      EXPECT_EQ(node.server->server_tick(), game.rig.nodes.front().server->server_tick());
    }
  }
}

TEST(WorldFailure, AServerThatKeepsItsLeaseAndDoesNotTickIsRemoved) {
  RoamingGame game;
  game.start(2);
  game.settle();
  WorldRig::Node& hung = game.rig.nodes.front();
  hung.is_paused = true;
  game.rig.after_tick = [&hung] { hung.store->renew(); };
  game.rig.run_for(9s);
  EXPECT_TRUE(hung.store->has_lease());
  game.rig.run_for(3s);
  EXPECT_FALSE(hung.store->has_lease());
}

TEST(WorldFailure, ADrainWaitsForAServerThatIsStarting) {
  RoamingGame game;
  game.start(1);
  WorldRig::Node& leaving = game.rig.nodes.front();
  const EntityId unsaved = leaving.world().id_of(leaving.world().spawn(Position{}));
  WorldRig::Node& starting = game.rig.add_server();
  starting.has_bus = false;
  game.rig.run_for(1s);
  leaving.member->drain();
  starting.has_bus = true;
  ASSERT_TRUE(game.rig.run_until([&] { return leaving.member->is_drained(); }, 3s));
  EXPECT_EQ(game.owner_of(unsaved), &starting);
}

TEST(WorldFailure, ADrainedServerHandsOverEverything) {
  RoamingGame game;
  game.start(2);
  WorldRig::Node& leaving = game.rig.nodes.front();
  const EntityId placeless = leaving.world().id_of(leaving.world().spawn(Metadata{.name = "score"}));
  leaving.member->drain();
  ASSERT_TRUE(game.rig.run_until([&] { return leaving.member->is_drained(); }, 3s));
  game.rig.stop(leaving);
  EXPECT_TRUE(has_all_once(game));
  EXPECT_EQ(game.value_of<Metadata>(placeless).name, "score");
}

TEST(WorldFailure, APausedServerCommitsNothingOnceItsCellsHaveMoved) {
  RoamingGame game;
  game.start(2);
  game.settle();
  WorldRig::Node& paused = *game.owner_of(game.walkers.front());
  paused.is_paused = true;
  game.rig.run_for(5s);
  paused.world().write<game::Health>(paused.world().entity_with(game.walkers.front())).current = 1'000'000;
  paused.is_paused = false;
  ASSERT_TRUE(game.rig.run_until([&] { return paused.member->has_lost_lease(); }, 1s));
  game.rig.stop(paused);
  game.rig.run_for(1s);
  game.rig.stop(game.rig.nodes.front());
  game.start(1);
  EXPECT_EQ(game.total_coins(), RoamingGame::starting_coins * std::ssize(game.walkers));
}

TEST(WorldFailure, WhileTheStoreIsDownEachServerKeepsWhatItHas) {
  RoamingGame game;
  game.start(3);
  for (WorldRig::Node& node : game.rig.nodes) node.store->state = VirtualStoreQueue::State::Unreachable;
  game.rig.tick(5);
  const std::uint64_t departures = game.rig.nodes.front().member->figures().departures;
  game.rig.run_for(15s);
  EXPECT_EQ(game.rig.nodes.front().member->figures().departures, departures);
  for (WorldRig::Node& node : game.rig.nodes) node.store->state = VirtualStoreQueue::State::Delayed;
  game.settle();
  EXPECT_GT(game.rig.nodes.front().member->figures().departures, departures);
  for (WorldRig::Node& node : game.rig.nodes) EXPECT_FALSE(node.member->has_lost_lease());
  EXPECT_TRUE(has_all_once(game));
}

TEST(WorldFailure, AServerThatAloneHasLostTheBusGivesUpItsCells) {
  RoamingGame game;
  game.start(2);
  WorldRig::Node& cut_off = game.rig.nodes.front();
  cut_off.has_bus = false;
  ASSERT_TRUE(game.rig.run_until([&] { return cut_off.member->has_lost_lease(); }, 4s));
  game.rig.stop(cut_off);
  game.settle();
  EXPECT_TRUE(has_all_once(game));
}

}  // namespace
}  // namespace mayfly::detail
