// Rule 45, for the rooms of one host. It runs on SQLite, and again on PostgreSQL.
#include <mayfly/players.h>
#include <mayfly/rerun.h>

#include <deque>
#include <fstream>
#include <sstream>

#include "rooms/room_story.h"
#include "store/store_tools.h"
#include "support/seeds.h"
#include "support/test_store.h"

namespace mayfly {
namespace {

using enum DisconnectReason;

class SharedStore : public RoomStory {
 protected:
  SharedStore() {
    test::erase_store();
    options.store = {.file = test::store_location(), .commit_period = 1h};
    for (RoomType& type : types) type.set_up = set_up;
  }

  /// Ping adds to the caller's Health, and answers durably unless the amount is 1.
  static void set_up(Server& room) {
    room.scene().add_system<PlayerSystem>([](World& world, Entity, const Identity& who) {
      const Entity hero = world.spawn(Health{}, Persistent{who.name});
      if (!world.has<Restored>(hero)) world.spawn(Bag{.label = "sword"}, Parent{world.id_of(hero)});
      return hero;
    });
    room.scene()
        .on<UpdateFrame>([&world = room.world()](const UpdateFrame&) {
          for (const auto& [caller, avatar, requests] : world.query<Avatar, CommandRequests<Ping>>()) {
            for (const auto& request : requests) {
              const int total = world.write<Health>(avatar.player).current += request.payload.value;
              if (request.payload.value < 0) throw std::runtime_error("half done");
              request.payload.value == 1 ? request.respond({total}) : request.respond_durably({total});
            }
          }
        })
        .detach();
  }

  int earn(Client& client, int amount) {
    const auto answer = rig->ask<Ping>(client, {amount});
    EXPECT_TRUE(answer.ok()) << answer.message;
    return answer.response.value;
  }

  std::vector<EntityId> ids_of(const std::string& room, const std::string& key) {
    std::vector<EntityId> ids;
    if (rig->room(room) == nullptr) return ids;
    for (const auto& [entity, persistent] : world_of(room).query<Persistent>()) {
      if (persistent.key == key) ids.push_back(world_of(room).id_of(entity));
    }
    return ids;
  }

  CommandResponse<LoadEntity> load(const std::string& room, const std::string& key) {
    return rig->ask<LoadEntity>(*rig->room(room), {key});
  }

  static std::string exported() {
    std::ostringstream out;
    detail::export_store(test::store_location(), /*as_world=*/false, out);
    return out.str();
  }
};

TEST_F(SharedStore, Rule45_ACharacterAndItsEquipmentFollowThePlayerWithTheirIds) {
  start();
  Client& ann = join("ann", {.name = "hall"});
  const EntityId id = ids_of("hall", "ann").at(0);
  int total = 0;
  for (const RoomRequest& room : {named("one"), named("two"), RoomRequest{.name = "hall"}, named("one")}) {
    EXPECT_EQ(earn(ann, 1), ++total);
    ASSERT_FALSE(try_to_join(ann, room));
    EXPECT_EQ(ann.world().get<Health>(ann.world().entity_with(id)).current, total) << "once it is synchronized";
    EXPECT_EQ(ann.world().query<Bag>().count(), 1U);
  }
  start();
  EXPECT_EQ(earn(join("ann", named("three")), 1), total + 1);
  EXPECT_THAT(test::read_store(), SizeIs(2));
}

TEST_F(SharedStore, Rule45_LoggingInElsewhereTakesTheCharacterOverAfterItsLastChange) {
  start();
  Client& first = join("ann", named("one"));
  const Tape<Disconnected> ends(first);
  earn(first, 1);
  Client& second = join("ann", named("two"));
  EXPECT_EQ(ends.seen.at(0).reason, Replaced);
  EXPECT_THAT(ids_of("one", "ann"), IsEmpty());
  EXPECT_EQ(earn(second, 1), 2);
}

TEST_F(SharedStore, Rule45_ANewcomerWhoLogsInToManyRoomsAtOnceGetsOneCharacter) {
  start();
  std::vector<Client*> clients;
  for (const char* room : {"a", "b", "c", "d"})
    clients.push_back(&rig->add_client({.join_payload = "ann", .room = named(room)}));
  for (int tick = 0; tick < 150; ++tick) {
    rig->tick();
    std::size_t count = 0;
    for (const char* room : {"a", "b", "c", "d"}) count += ids_of(room, "ann").size();
    ASSERT_LE(count, 1U);
  }
  EXPECT_EQ(std::ranges::count_if(clients, &Client::synchronized), 1);
  rig.reset();
  EXPECT_THAT(test::read_store(), SizeIs(2));
}

TEST_F(SharedStore, Rule45_ARoomThatThrowsGivesItsPlayersUpAsTheyWereBeforeThatTick) {
  start();
  Client& ann = join("ann", named("one"));
  earn(ann, 10);
  ann.world().request<Ping>({-3});
  rig->tick(5);
  ASSERT_FALSE(try_to_join(ann, named("two")));
  EXPECT_EQ(earn(ann, 1), 11);
}

TEST_F(SharedStore, Rule45_ARoomThatHasLostItsLeaseWritesNothingMore) {
  start();
  Client& ann = join("ann", named("one"));
  const Tape<Disconnected> ends(ann);
  earn(ann, 10);
  test::run_sql("DELETE FROM leases");
  EXPECT_FALSE(rig->ask<Ping>(ann, {500}).ok());
  rig->tick(5);
  EXPECT_EQ(ends.seen.at(0).reason, RoomFailed);
  EXPECT_EQ(earn(join("ann", named("two")), 1), 11);
}

TEST_F(SharedStore, Rule45_ACharacterStaysWithARoomThatCannotSaveIt) {
  start();
  Client& ann = join("ann", named("one"));
  join("bob", named("two"));
  earn(ann, 1);
  test::break_commits();
  ASSERT_TRUE(ann.join({.name = "two"}));
  rig->run_for(8s);
  EXPECT_THAT(ids_of("two", "ann"), IsEmpty());
  test::mend_commits();
  EXPECT_EQ(earn(join("ann", {.name = "two"}), 1), 2);
}

TEST_F(SharedStore, UnkeyedEntitiesBelongToTheirRoomsNameAndAKeyedOneGoesWhereItIsLoaded) {
  start();
  join("ann", named("one"));
  const EntityId tree = world_of("one").id_of(world_of("one").spawn(Persistent{}));
  const EntityId chest = world_of("one").id_of(world_of("one").spawn(Health{5}, Persistent{"chest"}));
  start();
  join("bob", named("two"));
  EXPECT_FALSE(world_of("two").entity_with(tree));
  EXPECT_GT(ids_of("two", "bob").at(0).value, chest.value);
  join("cy", named("one"));
  EXPECT_TRUE(world_of("one").entity_with(tree));
  world_of("one").write<Health>(world_of("one").entity_with(chest)).current = 6;
  EXPECT_EQ(load("two", "chest").response, chest);
  EXPECT_EQ(world_of("two").get<Health>(world_of("two").entity_with(chest)).current, 6);
  EXPECT_FALSE(world_of("one").entity_with(chest));
}

TEST_F(SharedStore, EachRoomSavesItsOwnCopyOfTheWorldFileUnderTheFilesIds) {
  options.world_file = folder.write("world.json", R"({"entities": [
      {"id": 1, "components": {"game.Health": {}, "mayfly.Persistent": {}}},
      {"id": 2, "components": {"game.Partner": {"entity": {"value": 1}}}},
      {"id": 3, "components": {"mayfly.Persistent": {"key": "throne"}}}]})");
  const auto door_of = [this](const char* room) -> int& {
    return world_of(room).write<Health>(world_of(room).entity_with({1})).current;
  };
  for (int run = 0; run < 3; ++run) {
    start();
    join("ann", named("one"));
    join("bob", named("two"));
    EXPECT_EQ(door_of("one")++, run);
    EXPECT_EQ(std::exchange(door_of("two"), 10 * (run + 1)), 10 * run);
    EXPECT_EQ(world_of("two").get<game::Partner>(world_of("two").entity_with({2})).entity.value, 1U);
    EXPECT_EQ(ids_of("one", "throne").size() + ids_of("two", "throne").size(), 1U);
    rig.reset();
    if (run != 1) continue;
    folder.write("export.json", exported());
    test::erase_store();
    detail::import_store({test::store_location(), "export.json"});
  }
  EXPECT_THAT(test::read_store(), SizeIs(7));
}

TEST_F(SharedStore, Rule43_ARoomsEntitiesCannotBeOpenedAsAnotherType) {
  types.push_back({.name = "guild", .creators = {.any_of = {"staff"}}});
  start();
  join("ann staff", {.name = "vault", .type = "guild", .create = CreateRoom::Always});
  world_of("vault").spawn(Bag{}, Persistent{});
  rig.reset();
  folder.write("export.json", exported());
  test::erase_store();
  detail::import_store({test::store_location(), "export.json"});
  start();
  expect_refusal("bob", named("vault"), Refused, "belongs to a room of another type");
  std::ostringstream out;
  EXPECT_THROW(detail::export_store(test::store_location(), /*as_world=*/true, out, "valut"), detail::StoreError);
}

TEST_F(SharedStore, Rule45_AKeyedEntityOfTheWorldFileIsCreatedOnceEvenIfItIsDeleted) {
  options.world_file =
      folder.write("world.json", R"({"entities": [{"components": {"mayfly.Persistent": {"key": "crown"}}}]})");
  start();
  join("ann", named("one"));
  world_of("one").destroy(world_of("one").entity_with(ids_of("one", "crown").at(0)));
  rig.reset();
  folder.write("export.json", exported());
  test::erase_store();
  detail::import_store({test::store_location(), "export.json"});
  start();
  join("ann", named("two"));
  EXPECT_THAT(ids_of("two", "crown"), IsEmpty());
}

TEST_F(SharedStore, AClientThatJoinsAgainByItselfYieldsToANewerLogin) {
  for (const char* room : {"hall", "one"}) {
    start();
    Client& stale = join("ann", {.name = "hall"});
    rig->link(stale).cut();
    rig->link(stale).hold();
    rig->room("hall")->close();
    rig->tick(5);
    const Tape<Disconnected> ends(
        join("ann", {.name = room, .type = room[0] == 'h' ? "" : "match", .create = CreateRoom::IfNone}));
    const Tape<Disconnected> stale_ends(stale);
    rig->link(stale).release();
    rig->run_for(30s);
    EXPECT_THAT(ends.seen, IsEmpty()) << room;
    EXPECT_EQ(stale_ends.seen.at(0).reason, SessionLost);
    EXPECT_EQ(stale.state(), ClientState::Disconnected);
  }
}

TEST_F(SharedStore, SceneryKeepsItsIdsWhenTheWorldFileIsEdited) {
  const std::string wall = R"({"components": {"game.Health": {"current": 1}}})";
  const std::string gate = R"({"components": {"game.Health": {"current": 2}}})";
  for (const std::string& entities : {wall, gate + "," + wall}) {
    options.world_file = folder.write("world.json", R"({"entities": [)" + entities + "]}");
    start();
    join("ann", named("one"));
    EXPECT_EQ(world_of("one").get<Health>(world_of("one").entity_with({1})).current, 1);
  }
  EXPECT_EQ(world_of("one").query<Health>().count(), 3U);
}

TEST_F(SharedStore, AStoreOfOneWorldWithADoubledKeyOpensAndGivesTheOlder) {
  {
    Rig single(game::schema(), {.logger = log.logger()});
    ASSERT_TRUE(open_store(single.server(), {.file = "old.db"}));
    for (const int coins : {7, 8})
      ASSERT_TRUE(single.server().world().unload(single.server().world().spawn(Health{coins}, Persistent{"ann"})));
    single.server().world().spawn(Bag{.label = "of the one world"}, Persistent{});
  }
  if (test::is_on_postgres()) {
    std::ofstream file("export.json");
    detail::export_store("old.db", /*as_world=*/false, file);
    file.close();
    detail::import_store({test::store_location(), "export.json"});
  } else {
    options.store.file = "old.db";
  }
  start();
  EXPECT_EQ(earn(join("ann", named("one")), 1), 8);
  rig.reset();
  EXPECT_THAT(test::read_store(options.store.file), SizeIs(3));
  Rig single(game::schema(), {.logger = log.logger()});
  ASSERT_TRUE(open_store(single.server(), options.store));
  EXPECT_EQ(single.server().world().query<Bag>().count(), 1U);
}

TEST_F(SharedStore, ARoomWithAStoreIsRerunFromItsCaptureAlone) {
  options.server.capture.file = "{room}.mayfly";
  start();
  Client& ann = join("ann", named("one"));
  earn(ann, 5);
  earn(join("ann", named("two")), 6);
  ASSERT_FALSE(try_to_join(ann, named("one")));
  EXPECT_EQ(earn(ann, 7), 18);
  rig.reset();
  for (const char* file : {"one.mayfly", "two.mayfly"}) {
    const auto same = testing::rerun(file, game::schema(), [](Server& room, const auto&) { set_up(room); });
    ASSERT_TRUE(same) << same.error().message;
    EXPECT_EQ(same->divergence ? to_string(*same->divergence) : "", "") << file;
  }
}

TEST_F(SharedStore, Rule45_PlayersWhoWanderAtRandomAreNeverInTwoRoomsAndLoseNothing) {
  const std::vector<std::string> rooms{"a", "b", "c"};
  types[0].empty_time = 200ms;
  types[0].seats = 8;
  for (const std::uint32_t seed : seeds(4)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    rig.reset();
    test::erase_store();
    options.store.commit_period = dice.one_in(2) ? 0s : 1s;
    start();
    std::vector<Client*> clients;
    std::deque<Tape<CommandResponses<Ping>>> answers;
    for (int count = 0; count < 6; ++count)
      answers.emplace_back(*clients.emplace_back(&add(std::to_string(count % 3))));
    for (int tick = 0; tick < 400; ++tick) {
      Client& client = *dice.pick(clients);
      if (dice.one_in(6)) ASSERT_TRUE(client.join(named(dice.pick(rooms))));
      if (dice.one_in(40)) rig->link(client).cut();
      if (client.synchronized()) client.world().request<Ping>({1 + dice.below(2)});
      rig->tick();
      for (const char* key : {"0", "1", "2"})
        ASSERT_LE(ids_of("a", key).size() + ids_of("b", key).size() + ids_of("c", key).size(), 1U);
    }
    // A total that is answered twice would mean that a character went back to an earlier value.
    std::set<std::pair<std::size_t, int>> totals;
    for (std::size_t index = 0; index < answers.size(); ++index) {
      for (const auto& answer : answers[index].seen)
        EXPECT_TRUE(!answer.ok() || totals.emplace(index % 3, answer.response.value).second);
    }
    EXPECT_GT(totals.size(), 30U);
    answers.clear();
    rig.reset();
    EXPECT_THAT(test::read_store(), SizeIs(6));
  }
}

// The files in data/stores were made by an earlier build, and every later one must read the same from them.
class StoreVersion3 : public SharedStore {
 protected:
  StoreVersion3() {
    options.world_file =
        folder.write("world.json", R"({"entities": [{"components": {"game.Exact": {}, "mayfly.Persistent": {}}}]})");
  }

  const std::string data = MAYFLY_TESTS "/data/stores/version-3/";
};

TEST_F(StoreVersion3, TheStoreAndItsExportOpenWhole) {
  std::filesystem::copy(data + "world.db", "copy.db");
  detail::import_store({test::store_location(), data + "export.json"});
  for (const std::string& store : {std::string("copy.db"), test::store_location()}) {
    options.store.file = store;
    start();
    Client& ann = join("ann", named("Аврора"));
    EXPECT_EQ(earn(ann, 1), 6);
    EXPECT_EQ(ann.world().query<Bag>().count(), 1U);
    EXPECT_EQ(ann.world().get<game::Exact>(ann.world().entity_with({1})).large, 9);
  }
}

TEST_F(StoreVersion3, DISABLED_Record) {
  start();
  earn(join("ann", named("Аврора")), 5);
  world_of("Аврора").write<game::Exact>(world_of("Аврора").entity_with({1})).large = 9;
  rig.reset();
  std::filesystem::create_directories(data);
  std::filesystem::copy("world.db", data + "world.db", std::filesystem::copy_options::overwrite_existing);
  EXPECT_TRUE(std::ofstream(data + "export.json") << exported());
}

}  // namespace
}  // namespace mayfly
