#include "store/store_tools.h"

#include <bit>
#include <sstream>

#include "plain_game.mayfly.h"
#include "roomy_game.mayfly.h"
#include "server/hosting/store_story.h"
#include "store/store_error.h"

namespace mayfly {
namespace {

class StoreTools : public StoreStory {
 protected:
  static std::string exported(const std::string& store = store_location(), bool as_world = false) {
    std::ostringstream out;
    detail::export_store(store, as_world, out);
    return out.str();
  }

  /// Returns why it was refused, or nothing.
  std::string import(const std::string& text, const Schema* schema = nullptr) {
    try {
      detail::import_store({"new.db", folder.write("in.json", text),
                            schema != nullptr ? detail::SchemaAccess::model(*schema) : nullptr});
      return "";
    } catch (const detail::StoreError& failure) {
      return failure.what();
    }
  }

  static std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
    return text.replace(text.find(old), old.size(), fresh);
  }
};

TEST_F(StoreTools, AnExportLosesNothingAndCanBeEdited) {
  const auto odd_nan = std::bit_cast<double>(0x7FF8'0000'0000'0123ULL);
  start(roomy_game::schema(), {.data_version = 4});
  const EntityId id = spawn(roomy_game::Hero{.level = 3, .title = "the bold"}, roomy_game::Pet{2}, Persistent{});
  const EntityId odd = spawn(roomy_game::Pet{odd_nan}, Persistent{"odd"});
  ASSERT_TRUE(world().unload(world().entity_with(odd)));
  const EntityId last = spawn();

  rig.reset();
  ASSERT_EQ(import(exported()), "");
  EXPECT_EQ(on_disk("new.db").at(odd.value).values.components, on_disk().at(odd.value).values.components);
  std::filesystem::remove("new.db");

  start(plain_game::schema(), {.data_version = 4});
  rig.reset();
  ASSERT_EQ(import("\xEF\xBB\xBF" + replaced(exported(), R"("level": 3)", "\r\n\"level\": 30")), "");
  EXPECT_THAT(try_to_start(game::schema(), {.file = "new.db", .data_version = 4}), HasSubstr("does not match"));
  start(roomy_game::schema(), {.file = "new.db", .data_version = 4});
  EXPECT_TRUE(read<roomy_game::Hero>(id) == (roomy_game::Hero{.level = 30, .title = "the bold"}));
  EXPECT_EQ(read<roomy_game::Pet>(id).weight, 2);
  EXPECT_FALSE(on_disk("new.db").at(odd.value).is_loaded());
  EXPECT_EQ(spawn().value, last.value + 1);
  EXPECT_THAT(exported("new.db", /*as_world=*/true), ::testing::Not(HasSubstr("odd")));
}

TEST_F(StoreTools, AWorldFileIsImportedWithItsSchema) {
  const std::string world = R"({"entities": [{"components": {"game.Health": {"current": 2}}}, {"id": 5}]})";
  EXPECT_EQ(import(world), "in.json is a world file, so give its --schema");
  ASSERT_EQ(import(world, &game::schema()), "");
  start(game::schema(), {.file = "new.db"});
  EXPECT_EQ(read<Health>({6}).current, 2);
  EXPECT_THAT(import(world, &game::schema()), HasSubstr("another server is using it"));
}

TEST_F(StoreTools, AMistakeInAnExportIsPlacedAndNothingIsImported) {
  start();
  spawn(Health{1}, Persistent{});
  spawn(Health{2}, Persistent{});
  rig.reset();
  const std::string good = exported();
  EXPECT_THAT(import(replaced(good, R"("current": 2)", R"("curent": 2)")), ::testing::StartsWith("in.json:3:"));
  EXPECT_THAT(import(replaced(good, R"("id": 2)", R"("id": 1)")), HasSubstr("entity 1 is there twice"));
  EXPECT_THAT(import(replaced(good, R"("id": 2)", R"("id": 2, "unloaded": true)")),
              HasSubstr("needs a mayfly.Persistent with a key"));
  EXPECT_THAT(import(replaced(good, R"("id": 2)", R"("id": 2, "raw": {"7": "0g"})")), HasSubstr("hexadecimal"));
  EXPECT_THAT(import(replaced(good, R"("format": )", R"("format": 4)")), HasSubstr("expected format 1"));
  EXPECT_THAT(import(good.substr(0, good.size() / 2)), ::testing::StartsWith("in.json:"));
  for (const auto& file : std::filesystem::directory_iterator("."))
    EXPECT_THAT(file.path().string(), ::testing::Not(HasSubstr("new.db")));
  EXPECT_EQ(import(good), "");
}

TEST_F(StoreTools, ABackupOfARunningServerOpensAndReusesNoId) {
  start();
  const EntityId id = spawn(Health{4}, Persistent{});
  settle();
  detail::back_up_store(store_location(), "backup.db");
  const EntityId later = spawn(Health{5}, Persistent{});
  start(game::schema(), {.file = "backup.db"});
  EXPECT_EQ(read<Health>(id).current, 4);
  EXPECT_FALSE(world().entity_with(later));
  EXPECT_GT(spawn().value, later.value);

  tamper("UPDATE entities SET loaded = 0");
  EXPECT_THROW(detail::back_up_store(store_location(), "damaged.db"), detail::StoreError);
  for (const auto& file : std::filesystem::directory_iterator("."))
    EXPECT_THAT(file.path().string(), ::testing::Not(HasSubstr("damaged")));
}

// The files in data/stores were made by an earlier build, and every later one must read the same from them.
class StoreVersion1 : public StoreTools {
 protected:
  void expect_whole(const std::string& file) {
    start(game::schema(), {.file = file, .data_version = 3});
    EXPECT_TRUE(read<Bag>({1}) == bag);
    EXPECT_EQ(read<Position>({1}).z, -2.5);
    EXPECT_EQ(world().query<Persistent>().count(), 1U);
    world().request<LoadEntity>({"ann"});
    settle();
    EXPECT_TRUE(read<Health>({2}) == health);
    EXPECT_EQ(spawn().value, 4U);
  }

  const std::string data = MAYFLY_TESTS "/data/stores/version-1/";
  const Bag bag{
      .label = "zoë", .open = true, .slots = {1, -2}, .items = {{"rope", 2}}, .lock = 0, .owner = Bag::GuildCase{4}};
  const Health health{7, 10, 0.25};
};

TEST_F(StoreVersion1, TheStoreAndItsExportOpenWhole) {
  std::filesystem::copy(data + "world.db", "world.db");
  expect_whole("world.db");
  ASSERT_EQ(import(test::ScratchFolder::read(data + "export.json")), "");
  expect_whole("new.db");
}

// Run it with --gtest_also_run_disabled_tests to make the files of a version that has not been released.
TEST_F(StoreVersion1, DISABLED_Record) {
  start(game::schema(), {.data_version = 3});
  spawn(bag, Position{.z = -2.5}, Persistent{});
  ASSERT_TRUE(world().unload(world().spawn(health, Persistent{"ann"})));
  spawn();
  rig.reset();
  std::filesystem::create_directories(data);
  std::filesystem::copy("world.db", data + "world.db", std::filesystem::copy_options::overwrite_existing);
  EXPECT_TRUE(std::ofstream(data + "export.json") << exported());
}

class StoreVersion2 : public StoreTools {
 protected:
  const std::string data = MAYFLY_TESTS "/data/stores/version-2/";
};

TEST_F(StoreVersion2, TheStoreAndItsExportOpenWhole) {
  std::filesystem::copy(data + "world.db", "world.db");
  ASSERT_EQ(import(test::ScratchFolder::read(data + "export.json")), "");
  for (const char* file : {"world.db", "new.db"}) {
    start(game::schema(), {.file = file});
    EXPECT_EQ(read<Parent>({2}), (Parent{{1}, {.y = 2}}));
    EXPECT_FALSE(world().entity_with({4}));
    world().request<LoadEntity>({"ann"});
    settle();
    EXPECT_EQ(read<Bag>({4}).label, "sword");
  }
}

TEST_F(StoreVersion2, DISABLED_Record) {
  start();
  spawn(Parent{spawn(Position{}, Persistent{}), {.y = 2}});
  const EntityId hero = spawn(Persistent{"ann"});
  spawn(Bag{.label = "sword"}, Parent{hero});
  ASSERT_TRUE(world().unload(world().entity_with(hero)));
  rig.reset();
  std::filesystem::create_directories(data);
  std::filesystem::copy("world.db", data + "world.db", std::filesystem::copy_options::overwrite_existing);
  EXPECT_TRUE(std::ofstream(data + "export.json") << exported());
}

}  // namespace
}  // namespace mayfly
