#include <spdlog/fmt/fmt.h>

#include <sstream>

#include "base/files.h"
#include "server/hosting/store_story.h"
#include "store/store_error.h"
#include "store/store_tools.h"
#include "support/seeds.h"
#include "support/system.h"

namespace mayfly {
namespace {

namespace fs = std::filesystem;
using ::testing::ThrowsMessage;

/// A server has made 101 entities over six commits, and has been killed.
class LostCommits : public StoreStory {
 protected:
  using Files = std::map<std::string, std::string>;

  void SetUp() override {
    start();
    for (int index = 0; index <= 100; ++index) {
      last = world().id_of(world().spawn(Health{index}, Persistent{}));
      if (index % 20 == 0) settle(1);
      if (index == 20) detail::back_up_store("world.db", "backup");
    }
    crash();
  }

  static Files store_files() {
    Files files;
    for (const char* name : {"world.db", "world.db-wal", "world.db.commit"}) {
      if (fs::exists(name)) files[name] = test::ScratchFolder::read(name);
    }
    return files;
  }

  void crash() {
    crashed = store_files();
    put_back(crashed);
  }

  void put_back(const Files& files) {
    rig.reset();
    for (const char* ending : detail::store_suffixes) fs::remove(std::string("world.db") + ending);
    for (const auto& [name, bytes] : files) folder.write(name, bytes);
  }

  /// By a server and by each tool, which must all leave the files as they are.
  void expect_refusal(const std::string& cause) {
    const Files before = store_files();
    std::ostringstream out;
    EXPECT_THAT(try_to_start(), HasSubstr(cause));
    EXPECT_THAT([&] { detail::export_store("world.db", false, out); },
                ThrowsMessage<detail::StoreError>(HasSubstr(cause)));
    EXPECT_THAT([] { detail::back_up_store("world.db", "copy"); }, ThrowsMessage<detail::StoreError>(HasSubstr(cause)));
    EXPECT_EQ(out.str(), "");
    EXPECT_TRUE(store_files() == before);
  }

  void expect_accepting_to_reuse_no_id() {
    EXPECT_THAT(detail::accept_store_loss("world.db"), HasSubstr("It goes on with"));
    start();
    EXPECT_GT(spawn().value, last.value);
  }

  std::size_t entity_count() { return world().query<Persistent>().count(); }

  Files crashed;
  EntityId last;
};

TEST_F(LostCommits, Rule37_ACrashAloneLosesNothing) {
  EXPECT_THAT(detail::accept_store_loss("world.db"), HasSubstr("has lost no commit"));
  EXPECT_EQ(on_disk().size(), 101U);
  EXPECT_TRUE(store_files() == crashed);
  start();
  EXPECT_EQ(entity_count(), 101U);
}

TEST_F(LostCommits, Rule37_ALogIsNotTrustedWithoutTheRecordOfItsLastCommit) {
  fs::remove("world.db.commit");
  expect_refusal("its .commit file is missing");
  expect_accepting_to_reuse_no_id();
  EXPECT_EQ(entity_count(), 101U);
}

TEST_F(LostCommits, Rule37_ADeletedLogIsRefusedUntilItIsBackOrTheLossIsAccepted) {
  fs::remove("world.db-wal");
  expect_refusal("has lost data: it ends at commit 1 of");
  folder.write("world.db-wal", crashed["world.db-wal"]);
  start();
  EXPECT_EQ(entity_count(), 101U);

  put_back(crashed);
  fs::remove("world.db-wal");
  expect_accepting_to_reuse_no_id();
  EXPECT_EQ(entity_count(), 0U);
}

TEST_F(LostCommits, Rule37_AFlippedOrCutLogIsNeverTakenForAnOlderState) {
  int refused_count = 0;
  for (const std::uint32_t seed : seeds(40)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    Files files = crashed;
    std::string& log_bytes = files["world.db-wal"];
    char& byte = dice.pick(log_bytes);
    byte = static_cast<char>(byte ^ 1 << dice.below(8));
    if (dice.one_in(4)) log_bytes.resize(static_cast<std::size_t>(&byte - log_bytes.data()));
    put_back(files);
    if (try_to_start().empty()) {
      ASSERT_EQ(entity_count(), 101U);
      continue;
    }
    ++refused_count;
    expect_refusal("since its -wal file is damaged");
    expect_accepting_to_reuse_no_id();
    ASSERT_THAT(entity_count(), ::testing::AnyOf(0U, 1U, 21U, 41U, 61U, 81U));
  }
  EXPECT_GT(refused_count, 0);
}

TEST_F(LostCommits, Rule37_TheMainFileOfACrashIsNotEnoughByItself) {
  put_back({{"world.db", crashed["world.db"]}});
  expect_refusal("it was not closed, and its -wal and .commit files are missing");
  expect_accepting_to_reuse_no_id();
}

TEST_F(LostCommits, Rule37_AnyFlippedBitInTheRecordIsReported) {
  for (std::size_t bit = 0; bit < 8 * crashed["world.db.commit"].size(); ++bit) {
    std::string record = crashed["world.db.commit"];
    record[bit / 8] = static_cast<char>(record[bit / 8] ^ 1 << bit % 8);
    folder.write("world.db.commit", record);
    ASSERT_THAT([] { on_disk(); }, ThrowsMessage<detail::StoreError>(HasSubstr("its .commit file is damaged")));
  }
  expect_accepting_to_reuse_no_id();
  EXPECT_EQ(entity_count(), 101U);
}

TEST_F(LostCommits, Rule37_AnEmptiedMainFileKeepsItsLogAndIsNoNewStore) {
  folder.write("world.db", "");
  expect_refusal("missing or empty, but its -wal file is not");
  fs::remove("world.db-wal");
  expect_refusal("it is empty, though it has been used");
  expect_accepting_to_reuse_no_id();
}

// A crash while SQLite moves the log into the main file leaves pages of two commits there.
TEST_F(LostCommits, Rule37_PagesOfTwoCommitsAreNotTakenForOne) {
  start();
  rig.reset();
  const std::string before = test::ScratchFolder::read("world.db");
  start();
  for (auto [entity, health] : world().query<Write<Health>>()) health.current = 7;
  rig->tick();
  rig.reset();
  const std::string after = test::ScratchFolder::read("world.db");
  constexpr std::size_t up_to_the_summary = 2 * 4096;
  folder.write("world.db", after.substr(0, up_to_the_summary) + before.substr(up_to_the_summary));
  EXPECT_THAT(try_to_start(), HasSubstr("its rows are not those of its last commit"));
}

TEST_F(LostCommits, ABackupIsRestoredAfterACrashAndNoIdIsReused) {
  start();
  last = world().id_of(world().spawn(Health{}));
  settle();
  crash();
  for (const char* name : {"world.db", "world.db-wal"}) fs::remove(name);
  fs::copy("backup", "world.db");
  start();
  EXPECT_EQ(entity_count(), 21U);
  EXPECT_GT(spawn().value, last.value);
}

TEST_F(LostCommits, SoIsACopyOfAStoreThatWasClosed) {
  start();
  rig.reset();
  const std::string copy = test::ScratchFolder::read("world.db");
  start();
  last = spawn(Persistent{});
  settle();
  crash();
  put_back({{"world.db", copy}, {"world.db.commit", crashed["world.db.commit"]}});
  start();
  EXPECT_EQ(entity_count(), 101U);
  EXPECT_GT(spawn().value, last.value);
}

TEST_F(LostCommits, Rule37_AReaderThatHoldsUpTheMainFileHidesNoLoss) {
  start();
  rig.reset();
  detail::StoreFile reader("world.db", detail::StoreFile::Role::Reader);
  reader.transact([&] {
    std::ignore = reader.summary();
    start();
    spawn(Persistent{});
    settle();
    for (const char* ending : {"", ".commit"}) fs::copy(fmt::format("world.db{}", ending), fmt::format("b{}", ending));
  });
  EXPECT_THAT(try_to_start(game::schema(), {.file = "b"}), HasSubstr("since its -wal file is missing"));
}

TEST_F(LostCommits, DeletingTheStoreStartsAfresh) {
  for (const char* name : {"world.db", "world.db-wal"}) fs::remove(name);
  EXPECT_THAT([] { detail::accept_store_loss("world.db"); },
              ThrowsMessage<detail::StoreError>(HasSubstr("there is no such file")));
  start();
  EXPECT_TRUE(store().is_new());
  EXPECT_EQ(spawn().value, 1U);
}

TEST_F(LostCommits, Rule37_AServerOfTheFirstReleaseKeepsASecondOut) {
  const detail::OpenFile lock = detail::open_to_append("world.db.lock");
  ASSERT_TRUE(detail::try_lock(lock.get()));
  EXPECT_THAT(try_to_start(), HasSubstr("another server is using it"));
}

// An earlier build was killed with these 101 entities, which are all in its log.
TEST_F(LostCommits, Rule37_AStoreOfVersion1ThatWasKilledOpensWholeAndBecomesPrivate) {
  const std::string killed = MAYFLY_TESTS "/data/stores/version-1/killed.db";
  put_back({{"world.db", test::ScratchFolder::read(killed)}});
  expect_refusal("it is empty, though it has been used");
  folder.write("world.db-wal", test::ScratchFolder::read(killed + "-wal"));
  for (const char* name : {"world.db", "world.db-wal"}) fs::permissions(name, fs::perms(0644));
  start();
  EXPECT_EQ(entity_count(), 101U);
  EXPECT_EQ(read<Health>({101}).current, 101);
  for (const char* name : {"world.db", "world.db-wal", "world.db-shm", "world.db.commit"})
    EXPECT_TRUE(test::is_private(name)) << name;
}

}  // namespace
}  // namespace mayfly
