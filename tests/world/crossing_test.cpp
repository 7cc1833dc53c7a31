#include <gmock/gmock.h>

#include <numeric>

#include "roaming_game.h"

namespace mayfly::detail {
namespace {

using namespace std::chrono_literals;
using ::testing::Each;

TEST(Crossing, ServersShareTheCellsAndSetTheWorldUpOnce) {
  RoamingGame game;
  game.start(3);
  game.settle();
  EXPECT_EQ(game.set_up_count, 1);
  std::uint64_t entities = 0;
  for (WorldRig::Node& node : game.rig.nodes) {
    EXPECT_GT(node.member->figures().entities, 0U) << game.rig.logs();
    EXPECT_GT(node.member->figures().copies, 0U);
    EXPECT_EQ(node.server->server_tick(), game.rig.nodes.front().server->server_tick());
    entities += node.member->figures().entities;
  }
  EXPECT_EQ(entities, 3 * game.walkers.size());
  for (std::size_t index = 0; index < game.walkers.size(); ++index)
    EXPECT_EQ(game.owner_of(game.walkers[index]), game.owner_of(game.children[index]));
}

TEST(Crossing, AHandoverTakesTwoTicksAndAClientSeesNoSignOfIt) {
  RoamingGame game;
  game.start(3);
  Client& client = game.rig.join(game.rig.nodes.back(), "watcher");
  EXPECT_EQ(client.world().query<game::Health>().count(), game.walkers.size());
  const Observations seen(client);
  const auto before = game.rig.nodes.front().member->figures().arrivals;
  game.rig.run_for(10s);
  game.settle();

  auto arrivals = game.rig.nodes.front().member->figures().arrivals;
  std::ranges::transform(arrivals, before, arrivals.begin(), std::minus());
  EXPECT_GT(arrivals[2], 5U);
  EXPECT_EQ(std::reduce(arrivals.begin(), arrivals.end()), arrivals[2]);
  EXPECT_EQ(seen.removals, 0);
  for (const EntityId id : game.walkers) {
    // One step in each tick, and an event for each.
    std::vector<int> steps(200);
    std::iota(steps.begin(), steps.end(), game.value_of<game::Health>(id).maximum - 199);
    EXPECT_EQ(seen.steps.at(id.value), steps);
    EXPECT_NEAR(client.world().get<Position>(client.world().entity_with(id)).x, game.value_of<Position>(id).x, 0.01);
  }
}

TEST(Crossing, AnEntityKeepsItsUnroundedValues) {
  RoamingGame alone;
  RoamingGame shared;
  alone.start(1);
  shared.start(3);
  alone.rig.run_for(shared.rig.now() - alone.rig.now());
  for (RoamingGame* game : {&alone, &shared}) {
    game->rig.run_for(10s);
    game->settle();
  }
  for (std::size_t index = 0; index < alone.walkers.size(); ++index)
    EXPECT_EQ(shared.value_of<Position>(shared.walkers[index]).x, alone.value_of<Position>(alone.walkers[index]).x);
}

TEST(Crossing, RequestsFindAMovingEntityOnceAndInOrder) {
  RoamingGame game;
  game.start(3);
  Client& client = game.rig.join(game.rig.nodes.front(), "watcher");
  const Observations seen(client);
  int number = 0;
  for (int tick = 0; tick < 150; ++tick, game.rig.tick()) {
    for (int index = 0; index < 4; ++index) client.world().request<game::Heal>(game.walkers[index * 4], {++number});
  }
  client.world().request<game::Heal>(EntityId{999'999}, {0});
  game.settle();

  EXPECT_EQ(seen.outcomes.at(0), CommandStatus::NotFound);
  for (int each = 1; each <= number; ++each) ASSERT_EQ(seen.outcomes.at(each), CommandStatus::Success) << each;
  for (int index = 0; index < 4; ++index) {
    const auto& handled = game.value_of<game::Bag>(game.walkers[index * 4]).slots;
    EXPECT_EQ(handled.size(), 150U);
    EXPECT_TRUE(std::ranges::is_sorted(handled));
  }
}

TEST(Crossing, APlayerKeepsItsAuthorityAndItsCommandsFollowItsCharacter) {
  RoamingGame game;
  game.start(3);
  Client& client = game.rig.join(game.rig.nodes.back(), "ann");
  const Observations seen(client);
  ASSERT_TRUE(game.rig.run_until([&] { return client.world().alive(RoamingGame::avatar_in(client)); }));
  const Entity avatar = RoamingGame::avatar_in(client);
  const EntityId id = client.world().id_of(avatar);
  std::set<const WorldRig::Node*> owners;
  for (int tick = 1; tick <= 100; ++tick, game.rig.tick()) {
    ASSERT_EQ(client.world().authority<Position>(avatar), Authority::Authoritative);
    ASSERT_EQ(client.world().write<Position>(avatar).x += 7, 10 + 7 * tick);
    client.world().request<game::Ping>({});
    if (const WorldRig::Node* owner = game.owner_of(id)) owners.insert(owner);
  }
  game.settle();
  EXPECT_EQ(owners.size(), 3U);
  EXPECT_EQ(game.value_of<Position>(id).x, 710);
  EXPECT_EQ(seen.pings.size(), 100U);
  EXPECT_THAT(seen.pings, Each(1));

  game.rig.remove_client(client);
  game.rig.run_for(1s);
  EXPECT_TRUE(game.rig.owners_of(id).empty());
  Client& again = game.rig.join(game.rig.nodes.front(), "ann");
  ASSERT_TRUE(game.rig.run_until([&] { return again.world().alive(RoamingGame::avatar_in(again)); }));
  EXPECT_EQ(again.world().id_of(RoamingGame::avatar_in(again)), id);
  EXPECT_EQ(again.world().get<Position>(RoamingGame::avatar_in(again)).x, 710);
}

TEST(Crossing, ASecondLoginOnAnotherServerTakesOverTheCharacter) {
  RoamingGame game;
  game.start(2);
  Client& first = game.rig.join(game.rig.nodes.front(), "ann");
  game.rig.run_for(1s);
  const EntityId id = first.world().id_of(RoamingGame::avatar_in(first));
  Client& second = game.rig.join(game.rig.nodes.back(), "ann");
  game.rig.run_for(2s);
  EXPECT_EQ(first.state(), ClientState::Disconnected);
  EXPECT_EQ(second.world().id_of(RoamingGame::avatar_in(second)), id);
  EXPECT_NE(game.owner_of(id), nullptr);
}

TEST(Crossing, EntitiesAreBroughtTogetherForTrades) {
  RoamingGame game;
  game.start(3);
  game.is_trading = true;
  game.rig.run_for(10s);
  game.settle();
  EXPECT_GT(game.trade_count, 80);
  EXPECT_EQ(game.total_coins(), RoamingGame::starting_coins * std::ssize(game.walkers));
}

TEST(Crossing, AClientsGroupThatSpansTwoServersIsRefusedAsAWhole) {
  RoamingGame game;
  game.start(2);
  game.settle();
  Client& client = game.rig.join(game.rig.nodes.front(), "watcher");
  game.rig.tick(2);
  const std::array ends{game.scenery.front(), game.scenery[1], game.scenery.back()};
  ASSERT_NE(game.owner_of(ends[0]), game.owner_of(ends[2]));
  for (const EntityId id : ends) {
    World& world = game.owner_of(id)->world();
    for (const auto& [connection, details] : world.query<Connection>())
      world.assign_authority<Metadata>(world.entity_with(id), connection);
  }
  game.rig.tick(5);
  World& world = client.world();
  const auto rename = [&](EntityId one, EntityId other, const std::string& name) {
    world.atomically([&] {
      for (const EntityId id : {one, other}) world.write<Metadata>(world.entity_with(id)).name = name;
    });
    game.rig.tick(5);
  };
  rename(ends[0], ends[1], "together");
  rename(ends[1], ends[2], "apart");
  for (const EntityId id : ends) {
    EXPECT_EQ(game.value_of<Metadata>(id).name, id == ends[2] ? "" : "together");
    EXPECT_EQ(world.get<Metadata>(world.entity_with(id)).name, game.value_of<Metadata>(id).name);
  }
}

TEST(Crossing, AQueryCountsEachEntityOfTheWorldOnce) {
  RoamingGame game;
  game.start(3);
  std::vector<std::uint64_t> counts;
  game.rig.nodes.front().server->scene().add_system<Script>([&](World& world) {
    if (game.is_moving) world.request<QueryEntities>({.count_only = true});
    for (const auto& [sender, responses] : world.query<CommandResponses<QueryEntities>>()) {
      for (const auto& response : responses) counts.push_back(response.response.count);
    }
  });
  game.rig.tick(100);
  game.settle();
  EXPECT_EQ(counts.size(), 100U);
  EXPECT_THAT(counts, Each(3 * game.walkers.size()));
}

}  // namespace
}  // namespace mayfly::detail
