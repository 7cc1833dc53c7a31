#include "server/hosting/store_story.h"
#include "support/seeds.h"

namespace mayfly {
namespace {

class StoreRefusal : public StoreStory {
 protected:
  void SetUp() override {
    start();
    for (int index = 0; index < 200; ++index)
      world().spawn(Health{index}, Bag{.label = "bag"}, Persistent{std::to_string(index)});
    rig->tick();
    checksum = world().checksum();
    rig.reset();
    whole = test::ScratchFolder::read("world.db");
  }

  /// Also checks that the file is left as it was.
  std::string refusal() {
    const std::string before = test::ScratchFolder::read("world.db");
    std::string message = try_to_start();
    EXPECT_TRUE(message.empty() || test::ScratchFolder::read("world.db") == before) << message;
    return message;
  }

  std::uint64_t checksum = 0;
  std::string whole;
};

TEST_F(StoreRefusal, ANewerFormat) {
  tamper("PRAGMA user_version = 4");
  EXPECT_EQ(refusal(), "the store world.db has format 4, and this build knows only 1 to 3: use a newer Mayfly");
}

TEST_F(StoreRefusal, AFileOfAnotherKind) {
  folder.write("world.db", R"({"entities": []})");
  EXPECT_THAT(refusal(), HasSubstr("world.db is not a Mayfly store"));
  std::filesystem::remove("world.db");
  tamper("CREATE TABLE accounts (name)");
  EXPECT_EQ(refusal(), "world.db is not a Mayfly store");
}

TEST_F(StoreRefusal, APathThatCannotBeOne) {
  EXPECT_EQ(try_to_start(game::schema(), {.file = "."}), "cannot use the store .: it is a folder");
  EXPECT_THAT(try_to_start(game::schema(), {.file = "absent/world.db"}), HasSubstr("No such file or directory"));
}

TEST_F(StoreRefusal, ASecondServerEvenInTheSameProcess) {
  start();
  Rig second(game::schema());
  EXPECT_EQ(open_store(second.server(), {.file = "world.db"}).error().message,
            "cannot use the store world.db: another server is using it");
  write<Health>({1}).current = 77;
  start();
  EXPECT_EQ(read<Health>({1}).current, 77);
}

TEST_F(StoreRefusal, AFileThatIsCutShort) {
  for (const std::size_t size : {std::size_t{50}, std::size_t{4096}, whole.size() / 2, whole.size() - 4096}) {
    folder.write("world.db", whole.substr(0, size));
    EXPECT_THAT(refusal(), HasSubstr("damaged")) << size;
  }
}

TEST_F(StoreRefusal, ALogWhoseStoreIsEmptyOrGone) {
  folder.write("world.db-wal", "all that is left");
  folder.write("world.db", "");
  EXPECT_THAT(refusal(), HasSubstr("missing or empty, but its -wal file is not"));
  std::filesystem::remove("world.db");
  EXPECT_THAT(refusal(), HasSubstr("missing or empty, but its -wal file is not"));
  EXPECT_EQ(test::ScratchFolder::read("world.db-wal"), "all that is left");
}

TEST_F(StoreRefusal, ACommitToAFileThatHasBeenDeleted) {
  for (const char* file : {"world.db-wal", "world.db"}) {
    start();
    std::filesystem::remove(file);
    write<Health>({1}).current = 77;
    rig->tick();
    EXPECT_THAT(store().flush().error().message, HasSubstr("moved or deleted while in use"));
  }
}

TEST_F(StoreRefusal, RowsThatHaveBeenChangedOrLost) {
  for (const char* sql : {"UPDATE components SET value = x'0801' WHERE entity = 9 AND component = 1001",
                          "UPDATE entities SET loaded = 0 WHERE id = 9", "DELETE FROM entities WHERE id = 9",
                          "DELETE FROM components WHERE entity = 9", "UPDATE summary SET last_id = 3",
                          "DROP TABLE origins", "DELETE FROM components WHERE entity = 9 AND component = 1001"}) {
    folder.write("world.db", whole);
    tamper(sql);
    EXPECT_THAT(refusal(), HasSubstr("the store world.db is damaged, so restore a backup: ")) << sql;
  }
}

TEST_F(StoreRefusal, AFlippedBitIsNeverLoadedAsData) {
  int refused_count = 0;
  for (const std::uint32_t seed : seeds(150)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    std::string bytes = whole;
    char& byte = dice.pick(bytes);
    byte = static_cast<char>(byte ^ 1 << dice.below(8));
    rig.reset();
    folder.write("world.db", bytes);
    // Much of a file is free space.
    if (refusal().empty()) {
      ASSERT_EQ(world().checksum(), checksum);
    } else {
      ++refused_count;
    }
  }
  EXPECT_GT(refused_count, 0);
}

}  // namespace
}  // namespace mayfly
