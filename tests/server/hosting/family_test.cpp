// Children are saved, unloaded and loaded with their parents, and a re-run repeats what the store answered.
#include <mayfly/players.h>
#include <mayfly/rerun.h>

#include <fstream>
#include <sstream>

#include "server/hosting/store_story.h"
#include "store/store_tools.h"

namespace mayfly {
namespace {

class Families : public StoreStory {
 protected:
  static void add_players(Server& server) {
    server.scene().add_system<PlayerSystem>([](World& own, Entity, const Identity& who) {
      if (who.has(worker_attribute)) return Entity{};
      const Entity hero = own.spawn(Position{}, Persistent{who.name});
      own.spawn(Bag{.label = "stick"}, Parent{own.id_of(hero)});
      return hero;
    });
  }

  std::multiset<std::string> labels() {
    std::multiset<std::string> found;
    for (auto [entity, bag] : world().query<Bag>()) found.insert(bag.label);
    return found;
  }
  template <class... Labels>
  void expect_labels(Labels... expected) {
    EXPECT_THAT(labels(), ::testing::UnorderedElementsAre(expected...));
  }
  void load(const std::string& key) {
    world().request<LoadEntity>({key});
    settle();
  }
};

TEST_F(Families, ChildrenAreSavedForAsLongAsTheirParentIs) {
  start();
  const EntityId house = spawn(Position{.x = 7}, Persistent{});
  EXPECT_TRUE(store().flush());
  EXPECT_EQ(detail::open_tables(store_location(), /*is_reader=*/true)->format(), test::is_on_postgres() ? 3U : 1U);
  const EntityId chest = spawn(Bag{.label = "chest"}, Parent{house});
  const EntityId coin = spawn(Bag{.label = "coin"}, Position{}, Parent{chest, {.x = 1}});
  spawn(Bag{.label = "guest"}, Parent{.entity = house, .own_lifetime = true});
  const EntityId chair = spawn(Bag{.label = "chair"}, Parent{house});
  world().remove<Parent>(world().entity_with(chair));
  settle();
  start();
  expect_labels("chest", "coin");
  EXPECT_EQ(read<Position>(coin).x, 8);
  world().remove<Persistent>(world().entity_with(house));
  settle();
  EXPECT_THAT(on_disk(), IsEmpty());
}

TEST_F(Families, AFamilyIsUnloadedAndLoadedAsOneByAnyOfItsKeys) {
  start();
  const EntityId ship = spawn(Bag{.label = "ship"}, Persistent{"ship"});
  const EntityId hold = spawn(Bag{.label = "hold"}, Parent{ship});
  spawn(Bag{.label = "map"}, Persistent{"map"}, Parent{hold});
  const EntityId boat = spawn(Bag{.label = "boat"}, Persistent{"boat"}, Parent{ship});
  ASSERT_TRUE(world().unload(world().entity_with(boat)));
  for (const char* key : {"ship", "map"}) {
    ASSERT_TRUE(world().unload(world().entity_with(ship)));
    expect_labels();
    settle();
    rig.reset();
    std::ofstream file("export.json");
    detail::export_store(store_location(), /*as_world=*/false, file);
    file.close();
    test::erase_store();
    detail::import_store({.store = store_location(), .source = "export.json"});
    start();
    expect_labels();
    load(key);
    expect_labels("ship", "hold", "map");
  }
  load("boat");
  EXPECT_EQ(parent_of(world(), world().entity_with(boat)), world().entity_with(ship));
}

TEST_F(Families, ACharacterComesBackWithItsOwnEquipmentAndNoSecondStarterKit) {
  for (const bool has_store : {false, true}) {
    const auto restart = [&] {
      rig.emplace(game::schema(), ServerOptions{.authenticate = grant_what_is_asked, .logger = log.logger()});
      if (has_store) ASSERT_TRUE(open_store(server(), {.file = store_location()}));
      add_players(server());
    };
    restart();
    Client* ann = &rig->join({.join_payload = "ann"});
    const EntityId hero = world().id_of(world().get<Avatar>(rig->connection_of(*ann)).player);
    const EntityId sword = spawn(Bag{.label = "sword"}, Parent{hero});
    // At once, before a commit, after one, and after a restart.
    for (const int pause : {0, 1, 200, -1}) {
      if (pause < 0 && !has_store) break;
      const int gems = write<Bag>(sword).items["gems"] += 1;
      rig->remove_client(*ann);
      rig->tick(std::abs(pause));
      if (pause > 1) expect_labels();
      if (pause < 0) restart();
      ann = &rig->join({.join_payload = "ann"});
      expect_labels("stick", "sword");
      EXPECT_EQ(ann->world().get<Bag>(ann->world().entity_with(sword)).items.at("gems"), gems);
      EXPECT_THAT(rig->differences(*ann), IsEmpty());
    }
  }
}

TEST_F(Families, AChildThatIsTiedOrHasAKeyIsSetUpAtEveryLogin) {
  start();
  server().scene().add_system<PlayerSystem>([](World& own, Entity connection, const Identity& who) {
    const Entity hero = own.spawn(Persistent{who.name});
    own.tie(own.spawn(Bag{.label = "camera"}, Parent{own.id_of(hero)}), connection);
    const Entity gun = own.spawn(Bag{.label = "gun"}, Health{}, Persistent{who.name + "/gun"}, Parent{own.id_of(hero)});
    own.assign_authority<Health>(gun, connection);
    return hero;
  });
  for (int login = 0; login < 3; ++login) {
    Client& ann = rig->join({.join_payload = "ann"});
    settle();
    expect_labels("camera", "gun");
    for (auto [gun, health] : ann.world().query<Write<Health>>()) EXPECT_EQ(health.current++, login);
    EXPECT_EQ(ann.world().query<Authoritative<Health>>().count(), 1U);
    for (auto [child] : world().query<With<Parent>>()) EXPECT_TRUE(parent_of(world(), child));
    settle();
    rig->remove_client(ann);
    settle();
    expect_labels();
  }
}

TEST_F(Families, Rule37_ASavedCharacterOutlivesWhatItRides) {
  start();
  add_players(server());
  Client& bob = rig->join({.join_payload = "bob"});
  const Entity hero = world().get<Avatar>(rig->connection_of(bob)).player;
  const EntityId mount = spawn(Position{});
  world().add(hero, Parent{mount});
  world().destroy(world().entity_with(mount));
  settle();
  EXPECT_TRUE(world().alive(hero));
  EXPECT_EQ(on_disk().size(), 2U);
}

TEST_F(Families, Rule37_EachRemovalInAGroupKeepsItsOwnReason) {
  start();
  const auto make = [&](const std::string& key, EntityId parent) {
    return world().entity_with(spawn(Bag{.label = key}, Persistent{key}, Parent{parent}));
  };
  const Entity chest = make("chest", {});
  const Entity potion = make("potion", world().id_of(chest));
  const Entity ship = make("ship", {});
  const Entity boat = make("boat", world().id_of(ship));
  world().atomically([&] {
    ASSERT_TRUE(world().unload(chest));
    world().destroy(potion);
    world().destroy(ship);
    ASSERT_TRUE(world().unload(boat));
  });
  settle();
  for (const char* key : {"chest", "potion", "ship", "boat"}) load(key);
  expect_labels("chest", "boat");
}

TEST_F(Families, AMigrationThatDeletesAParentDeletesItsChildren) {
  start();
  const EntityId house = spawn(Persistent{});
  spawn(Bag{.label = "coin"}, Parent{spawn(Bag{.label = "chest"}, Parent{house})});
  spawn(Bag{.label = "sword"}, Parent{spawn(Persistent{})});
  const auto migrate = [&](std::uint32_t, EntityId entity, EntityTemplate& values) {
    if (entity == house) values = {};
    return Result<>();
  };
  start(game::schema(), {.data_version = 1, .migrate = migrate});
  expect_labels("sword");
}

TEST_F(Families, AnImportedChildIsKeptEvenWithoutItsParent) {
  folder.write(
      "in.json",
      R"({"entities": [{"id": 2, "components": {"game.Bag": {"label": "lost"}, "mayfly.Parent": {"entity": {"value": 1}}}}]})");
  detail::import_store(
      {.store = store_location(), .source = "in.json", .model = detail::SchemaAccess::model(game::schema())});
  start();
  settle();
  start();
  expect_labels("lost");
}

TEST_F(Families, ARerunNeverOpensAStoresFile) {
  rig.emplace(game::schema(), ServerOptions{.capture = {.file = "plain.mayfly"}, .logger = log.logger()});
  rig->tick(5);
  rig.reset();
  const auto set_up = [](Server& server, const auto&) { ASSERT_TRUE(open_store(server, {.file = store_location()})); };
  EXPECT_TRUE(testing::rerun("plain.mayfly", game::schema(), set_up, {.logger = log.logger()}));
  EXPECT_FALSE(std::filesystem::exists("world.db"));

  start();
  ASSERT_TRUE(server().capture().start("late.mayfly"));
  rig->tick(5);
  rig.reset();
  EXPECT_THAT(testing::rerun("late.mayfly", game::schema(), set_up).error().message,
              HasSubstr("lacks what its server's store held"));
}

TEST_F(Families, ASessionWithAStoreIsRerunFromItsCaptureAlone) {
  const auto game_with = [](int interest) {
    return [interest](Server& server, const auto&...) {
      const Store& store = *open_store(server, {.file = store_location()}).value();
      if (store.is_new()) server.world().spawn(Health{.current = 100}, Persistent{});
      add_players(server);
      server.scene()
          .on<UpdateFrame>([&server, &own = server.world(), interest](const Frame&) {
            for (auto [caller, requests] : own.query<CommandRequests<Ping>>()) {
              for (auto [bank, health] : own.query<Write<Health>>()) {
                health.current += health.current * interest / 100;
                health.maximum = int(server.link_stats(caller).round_trip / 1ms);
              }
              for (const auto& request : requests) request.respond_durably({});
            }
          })
          .detach();
    };
  };
  for (const char* file : {"first.mayfly", "second.mayfly"}) {
    rig.emplace(game::schema(),
                ServerOptions{.authenticate = grant_what_is_asked, .capture = {.file = file}, .logger = log.logger()});
    game_with(10)(server());
    Client& worker = rig->join({.join_payload = "loader worker"});
    for (int visit = 0; visit < 2; ++visit) {
      Client& ann = rig->join({.join_payload = "ann"});
      rig->tick(30);
      EXPECT_TRUE(rig->ask<Ping>(ann, {}).ok());
      rig->remove_client(ann);
      rig->tick(100 * visit);
    }
    for (const char* key : {"ann", "nobody"}) std::ignore = rig->ask<LoadEntity>(worker, {key});
    const EntityId made = rig->ask<LoadEntity>(worker, {.key = "vault", .otherwise = make_template(Bag{})}).response;
    EXPECT_TRUE(rig->ask<UnloadEntity>(worker, made).ok());
    rig.reset();
  }
  test::erase_store();

  for (const char* file : {"first.mayfly", "second.mayfly"}) {
    const auto same = testing::rerun(file, game::schema(), game_with(10), {.logger = log.logger()});
    ASSERT_TRUE(same) << same.error().message;
    EXPECT_GT(same->ticks, 150U);
    EXPECT_EQ(same->divergence ? to_string(*same->divergence) : "", "");
    EXPECT_TRUE(testing::rerun(file, game::schema(), game_with(20), {.logger = log.logger()})->divergence);
  }
  EXPECT_FALSE(std::filesystem::exists("world.db"));
}

}  // namespace
}  // namespace mayfly
