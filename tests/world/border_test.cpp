#include <gmock/gmock.h>

#include <numeric>

#include "mayfly/history.h"
#include "roaming_game.h"

namespace mayfly::detail {
namespace {

using namespace std::chrono_literals;

/// Two servers whose walkers stand still, and a client of the one that has the first tree.
struct Border : ::testing::Test {
  void SetUp() override {
    game.start(2);
    game.settle();
    near = game.owner_of(game.scenery.front());
    far = game.owner_of(game.scenery.back());
    ASSERT_NE(near, far);
  }

  template <class T>
  void give_to_clients(EntityId id) {
    World& world = game.owner_of(id)->world();
    for (const auto& [connection, details] : world.query<Connection>())
      world.assign_authority<T>(world.entity_with(id), connection);
    game.rig.tick(5);
  }

  RoamingGame game;
  WorldRig::Node* near = nullptr;
  WorldRig::Node* far = nullptr;
};

TEST_F(Border, AServerCopiesWhatItsOwnInterestAsksFor) {
  World& world = near->world();
  const EntityId tree = game.scenery.back();
  EXPECT_FALSE(world.alive(world.entity_with(tree)));
  near->server->set_interest(world.connection(), {{.constraint = {.components = {component_id<Metadata>}}}});
  game.rig.tick(3);
  EXPECT_EQ(world.query<Metadata>().count(), game.scenery.size());
  EXPECT_TRUE(world.has<ReadOnlyCopy>(world.entity_with(tree)));
  EXPECT_FALSE(world.has_authority<Position>(world.entity_with(tree)));
  EXPECT_THROW(world.destroy(world.entity_with(tree)), UsageError);

  near->server->set_interest(world.connection(), {});
  game.rig.tick(3);
  EXPECT_FALSE(world.alive(world.entity_with(tree)));
}

TEST_F(Border, ARefusalRepeatsNoSpliceWhileAnotherServerHoldsUpTheFrame) {
  near->server->validate<game::Bag>([](const WriteAttempt<game::Bag>& write) { return write.after.label != "bad"; });
  Client& client = game.rig.join(*near, "watcher");
  game.rig.tick(2);
  const EntityId walker = *std::ranges::find_if(game.walkers, std::bind_front(&WorldRig::Node::owns, near));
  give_to_clients<game::Bag>(walker);
  give_to_clients<Metadata>(game.scenery.back());

  World& world = client.world();
  std::vector<int> expected(500);
  std::iota(expected.begin(), expected.end(), 0);
  world.write<game::Bag>(world.entity_with(walker)).slots = expected;
  for (int tick = 0; tick < 20; ++tick) {
    game.rig.tick();
    game::Bag& bag = world.write<game::Bag>(world.entity_with(walker));
    tick == 10 ? void(bag.label = "bad") : bag.slots.push_back(expected.emplace_back(tick));
    world.write<Metadata>(world.entity_with(game.scenery.back())).name = std::to_string(tick);
  }
  game.rig.tick(5);
  ASSERT_EQ(client.state(), ClientState::Connected);
  EXPECT_EQ(game.value_of<game::Bag>(walker), (game::Bag{.slots = expected}));
  EXPECT_EQ(world.get<game::Bag>(world.entity_with(walker)), game.value_of<game::Bag>(walker));
}

TEST_F(Border, AGroupWithAWorldCommandForAnUnknownEntityIsRefusedAsAWhole) {
  Client& worker = game.rig.join(*near, "worker");
  game.rig.tick(2);
  give_to_clients<Metadata>(game.scenery.front());
  World& world = worker.world();
  const auto rename_and_delete = [&](const std::string& name, EntityId doomed) {
    world.atomically([&] {
      world.write<Metadata>(world.entity_with(game.scenery.front())).name = name;
      world.request<DeleteEntity>(doomed);
    });
    game.rig.tick(10);
  };
  rename_and_delete("together", game.scenery[1]);
  EXPECT_EQ(game.owner_of(game.scenery[1]), nullptr);
  rename_and_delete("apart", EntityId{999'999});
  EXPECT_EQ(game.value_of<Metadata>(game.scenery.front()).name, "together");
}

TEST_F(Border, AWriteRulePrefersTheWorkerOfTheEntitysOwnServer) {
  Access access;
  set_writers<Position>(access, {.any_of = {"worker"}});
  const EntityId id = near->world().id_of(near->world().spawn(Position{10}, access));
  const auto writes = [id](Client& worker) {
    return worker.world().has_authority<Position>(worker.world().entity_with(id));
  };
  Client& far_worker = game.rig.join(*far, "worker2");
  game.rig.tick(10);
  EXPECT_TRUE(writes(far_worker));
  Client& near_worker = game.rig.join(*near, "worker1");
  game.rig.tick(10);
  ASSERT_TRUE(writes(near_worker));

  near_worker.world().write<Position>(near_worker.world().entity_with(id)).x = 790;
  game.rig.tick(20);
  EXPECT_EQ(game.owner_of(id), far);
  EXPECT_TRUE(writes(far_worker));
  EXPECT_FALSE(writes(near_worker));
  EXPECT_EQ(game.value_of<Position>(id).x, 790);
}

TEST_F(Border, AChildOfAHiddenParentOnAnotherServerIsNeverShown) {
  const EntityId hidden = far->world().id_of(far->world().spawn(Position{790}, Access{.read = {.any_of = {"worker"}}}));
  Client& client = game.rig.add_client(*near, "watcher");
  ASSERT_TRUE(game.rig.run_until([&] { return near->world().query<Connection>().count() == 1; }));
  for (const auto& [connection, details] : near->world().query<Connection>())
    near->server->set_interest(connection, {{.constraint = {.components = {component_id<game::Partner>}}}});
  game.rig.tick(20);
  ASSERT_FALSE(near->world().alive(near->world().entity_with(hidden)));

  const auto spawn_child = [this](EntityId parent) {
    return near->world().id_of(near->world().spawn(Parent{.entity = parent}, game::Partner{}));
  };
  const auto sees = [&client](EntityId id) { return client.world().alive(client.world().entity_with(id)); };
  near->has_bus = false;
  const EntityId secret = spawn_child(hidden);
  const EntityId ornament = spawn_child(game.scenery.back());
  const EntityId orphan = spawn_child(EntityId{999'999});
  for (int tick = 0; tick < 60; ++tick, game.rig.tick()) {
    near->has_bus = tick >= 10;
    ASSERT_FALSE(sees(secret)) << "tick " << tick;
  }
  EXPECT_EQ(game.owner_of(secret), far);
  EXPECT_TRUE(sees(ornament));
  EXPECT_TRUE(sees(orphan));
}

TEST_F(Border, ACycleOfParentsThatTwoServersMakeAtOnceLosesOneLink) {
  game.rig.join(*near, "watcher");
  for (const bool is_written_by_client : {false, true}) {
    std::array ids{near->world().id_of(near->world().spawn(Position{10}, Parent{}, Persistent{})),
                   far->world().id_of(far->world().spawn(Position{790}, Parent{}, Persistent{}))};
    std::ranges::sort(ids, {}, &EntityId::value);
    Client& client = game.rig.join(*game.owner_of(ids[1]), is_written_by_client ? "worker" : "watcher2");
    const Entity own = client.world().entity_with(ids[1]);
    World& high = game.owner_of(ids[1])->world();
    Access access;
    set_writers<Parent>(access, {.any_of = {"worker"}});
    if (is_written_by_client) high.add(high.entity_with(ids[1]), access);
    game.rig.tick(5);
    (is_written_by_client ? client.world().write<Parent>(own) : high.write<Parent>(high.entity_with(ids[1]))).entity =
        ids[0];
    if (is_written_by_client) game.rig.tick();
    World& low = game.owner_of(ids[0])->world();
    low.write<Parent>(low.entity_with(ids[0])).entity = ids[1];
    game.rig.tick(40);

    EXPECT_THAT(game.rig.logs(),
                ::testing::HasSubstr("the Parent of entity " + std::to_string(ids[1].value) + " is cleared"));
    EXPECT_EQ(game.value_of<Parent>(ids[0]).entity, ids[1]);
    EXPECT_EQ(game.value_of<Parent>(ids[1]).entity, EntityId{});
    EXPECT_EQ(client.world().get<Parent>(own).entity, EntityId{});
    EXPECT_EQ(client.world().has_authority<Parent>(own), is_written_by_client);
    EXPECT_EQ(game.owner_of(ids[0]), game.owner_of(ids[1]));
  }
}

TEST_F(Border, TwoChainsOfParentsThatAreTooLongTogetherAreCut) {
  const auto spawn_chain = [](World& world, double x) {
    std::vector ids{world.id_of(world.spawn(Position{x}, Parent{}))};
    while (ids.size() < 12) ids.push_back(world.id_of(world.spawn(Parent{.entity = ids.back()})));
    return ids;
  };
  std::vector ids = spawn_chain(far->world(), 790);
  const std::vector lower = spawn_chain(near->world(), 10);
  near->world().write<Parent>(near->world().entity_with(lower.front())).entity = ids.back();
  game.rig.tick(40);

  ids.insert(ids.end(), lower.begin(), lower.end());
  for (const EntityId id : ids) {
    int ancestors = 0;
    for (EntityId above = game.value_of<Parent>(id).entity; above != EntityId{}; ++ancestors)
      above = game.value_of<Parent>(above).entity;
    EXPECT_LE(ancestors, max_parent_depth);
  }
}

TEST_F(Border, EntitiesJustPastTheMarginShareAHandoverAndOneFarPastItLeavesAtOnce) {
  const auto place = [this](double x) { return near->world().id_of(near->world().spawn(Position{x})); };
  double border = WorldRig::cell_size;
  for (EntityId probe = place(border + 50); game.rig.tick(10), near->owns(probe); probe = place(border + 50))
    border += WorldRig::cell_size;
  const auto ticks_with_departures = [&](double distance) {
    int ticks = 0;
    for (int tick = 0; tick < 30; ++tick) {
      const std::uint64_t before = near->member->figures().departures;
      place(border + distance);
      game.rig.tick();
      ticks += tick >= 10 && near->member->figures().departures != before ? 1 : 0;
    }
    return ticks;
  };
  EXPECT_EQ(ticks_with_departures(20), 4);
  EXPECT_EQ(ticks_with_departures(50), 20);
}

TEST_F(Border, AChildThatOutlivesItsParentStaysInViewOnEveryServer) {
  Client& near_client = game.rig.join(*near, "watcher1");
  Client& far_client = game.rig.join(*far, "watcher2");
  const Observations seen_near(near_client);
  const Observations seen_far(far_client);
  World& world = near->world();
  const Entity parent = world.spawn(Position{10});
  const Entity child = world.spawn(Position{}, Parent{.entity = world.id_of(parent), .own_lifetime = true});
  const EntityId id = world.id_of(child);
  game.rig.tick(5);
  world.destroy(parent);
  game.rig.tick(5);
  world.write<Position>(child).x = 790;
  game.rig.tick(10);
  EXPECT_EQ(seen_near.removals, 1);
  EXPECT_EQ(seen_far.removals, 1);
  EXPECT_TRUE(far_client.world().alive(far_client.world().entity_with(id)));
}

TEST_F(Border, EntitiesKeepTheirValuesAndRegainTheirOrderWhenManyOthersLeave) {
  World& world = near->world();
  const auto label_of = [](int number) { return "a label that is on the heap, " + std::to_string(number); };
  std::vector<Entity> entities(4000);
  for (int number = 0; number < 4000; ++number)
    entities[number] = world.spawn(Position{10}, game::Partner{}, game::Bag{.label = label_of(number)});
  game.rig.tick(2);
  for (int number = 0; number < 2000; number += 2) world.write<Position>(entities[number]).x = 790;
  game.rig.tick(20);

  int number = 1;
  for (const auto& [entity, bag] : world.query<game::Bag>()) {
    if (bag.label.empty()) continue;
    ASSERT_EQ(entity, entities[number]);
    ASSERT_EQ(bag.label, label_of(number));
    number += number < 1999 ? 2 : 1;
  }
  EXPECT_EQ(number, 4000);
}

TEST_F(Border, AStoredEntityThatIsDestroyedAsItArrivesLeavesTheStore) {
  const Entity doomed = near->world().spawn(Position{10}, Persistent{});
  const EntityId id = near->world().id_of(doomed);
  far->server->scene().add_system<Script>([&](World& world) {
    if (far->owns(id)) world.destroy(world.entity_with(id));
  });
  game.rig.run_for(2s);
  near->world().write<Position>(doomed).x = 790;
  game.rig.run_for(2s);
  game.rig.crash(*far);
  game.rig.run_for(6s);
  EXPECT_TRUE(near->owns(game.scenery.back()));
  EXPECT_FALSE(near->owns(id));
}

TEST_F(Border, AnEntitysHistoryCrossesWithIt) {
  near->server->scene().add_system<HistorySystem<Position>>(*near->server);
  const auto& history = far->server->scene().add_system<HistorySystem<Position>>(*far->server);
  const Entity jumper = near->world().spawn(Position{10});
  const EntityId id = near->world().id_of(jumper);
  game.rig.tick(5);
  const auto before_jump = static_cast<double>(near->server->server_tick());
  game.rig.tick();
  ASSERT_FALSE(far->world().alive(far->world().entity_with(id)));
  near->world().write<Position>(jumper).x = 790;
  ASSERT_TRUE(game.rig.run_until([&] { return far->owns(id); }, 1s));
  EXPECT_EQ(history.at(far->world().entity_with(id), before_jump), Position{10});
}

}  // namespace
}  // namespace mayfly::detail
