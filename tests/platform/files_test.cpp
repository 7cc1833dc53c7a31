// Names in any script, permissions and locks, for each kind of file that Mayfly uses.

#include "base/files.h"

#include "json/schema_files.h"
#include "mayfly/store.h"
#include "store/store_tools.h"
#include "support/keys.h"
#include "support/story.h"
#include "support/system.h"

namespace mayfly::test {
namespace {

namespace fs = std::filesystem;

class Files : public ::testing::Test {
 protected:
  Files() { fs::create_directory(u8"游戏 🎮"); }

  /// No ANSI code page has all of it.
  static std::string name(const std::string& ending) { return "游戏 🎮/мир-عالم" + ending; }
  /// Made without Mayfly's own conversion.
  static fs::path on_disk(const std::string& ending) { return fs::path(u8"游戏 🎮/мир-عالم") += ending; }

  ScratchFolder folder;
};

TEST_F(Files, ACaptureIsPrivateAndLockedKeepsTheLastOneAndReplays) {
  for (int run = 0; run < 2; ++run) {
    Rig rig{game::schema()};
    rig.server().world().spawn(Health{.current = run});
    rig.join({.capture = {.file = name(".mayfly")}});
    EXPECT_THAT(rig.server().capture().start(name(".mayfly")).error().message,
                HasSubstr("another capture is being written"));
  }
  EXPECT_TRUE(is_private(on_disk(".mayfly")));
  for (const fs::directory_entry& entry : fs::directory_iterator(u8"游戏 🎮"))
    EXPECT_TRUE(entry.path().filename().u8string().starts_with(u8"мир-عالم"));
  EXPECT_EQ(std::distance(fs::directory_iterator(u8"游戏 🎮"), {}), 2);

  Rig rig{game::schema()};
  Client& viewer = rig.add_client({.url = "replay://" + name(".mayfly")});
  Tape<Health> seen(viewer);
  ASSERT_TRUE(rig.run_until([&] { return !seen.seen.empty(); }));
  EXPECT_EQ(seen.seen[0].current, 1);
}

TEST_F(Files, AStoreAndItsBackupArePrivateAndOpen) {
  {
    Rig rig{game::schema()};
    Store& store = *open_store(rig.server(), {.file = name(".db")}).value();
    rig.server().world().spawn(Health{.current = 5}, Persistent{});
    rig.tick();
    ASSERT_TRUE(store.flush());
    detail::back_up_store(name(".db"), name(".copy"));
    for (const char* ending : {".db", ".db-wal", ".db-shm", ".db.commit", ".copy"})
      EXPECT_TRUE(is_private(on_disk(ending))) << ending;
    EXPECT_EQ(std::distance(fs::directory_iterator(u8"游戏 🎮"), {}), 5);
  }
  Rig rig{game::schema()};
  ASSERT_TRUE(open_store(rig.server(), {.file = name(".copy")}));
  rig.tick();
  EXPECT_EQ(rig.server().world().query<Health>().count(), 1);
}

TEST_F(Files, CertificatesKeysAndVariablesAreRead) {
  const Keys keys;
  fs::create_directory(u8"游戏 🎮");
  fs::copy_file("cert.pem", on_disk(".pem"));
  fs::copy_file("key.pem", on_disk(".key"));
  const std::string secret = "пароль, который достаточно длинный";
  set_environment_variable("MAYFLY_КЛЮЧ", secret);
  Rig rig{game::schema(),
          {.url = "tls://127.0.0.1:0",
           .tls = {name(".pem"), {name(".key")}},
           .tokens = {{{.variable = "MAYFLY_КЛЮЧ"}}, "game"}}};
  const std::string token = mint_token({keys.file("secret", secret)}, {{"ann"}, "game"}).value();
  EXPECT_TRUE(rig.join({.token = token, .trust = {.authority_file = name(".pem")}}).synchronized());
}

TEST_F(Files, ASchemaAndItsImportsAreRead) {
  folder.write_proto("游戏 🎮/part.proto", "message Part { int32 size = 1; }");
  folder.write_proto(name(".proto"),
                     "import 'part.proto'; message Whole { option (mayfly.component) = { id: 1001 }; Part part = 1; }");
  const auto model = detail::load_schema({.paths = {name(".proto")}, .import_directories = {"游戏 🎮"}});
  ASSERT_TRUE(model) << model.error().message;
  EXPECT_NE((*model)->find_message("game.Whole"), nullptr);
}

TEST_F(Files, OnlyAFileForItsOwnerIsPrivateAndNoneIsOverwritten) {
  EXPECT_TRUE(detail::create_file(name(".key"), detail::Readers::Owner));
  EXPECT_TRUE(is_private(on_disk(".key")));
  EXPECT_FALSE(detail::create_file(name(".key"), detail::Readers::Owner));
  EXPECT_EQ(errno, EEXIST);
  std::ofstream(on_disk(".pem")) << "public";
  if (is_private(on_disk(".pem"))) GTEST_SKIP() << "here every new file is private";
  detail::make_private(name(".pem"));
  EXPECT_TRUE(is_private(on_disk(".pem")));
}

TEST_F(Files, ALockKeepsOutOtherLocksButNoReaderAndEndsWithItsFile) {
  detail::OpenFile first = detail::open_to_append(name(""));
  ASSERT_TRUE(detail::try_lock(first.get()));
  std::fputs("text", first.get());
  std::fflush(first.get());
  const detail::OpenFile second = detail::open_to_read(name(""));
  EXPECT_FALSE(detail::try_lock(second.get()));
  EXPECT_EQ(std::fgetc(second.get()), 't');
  first.reset();
  EXPECT_TRUE(detail::try_lock(second.get()));

  detail::Registration lock = detail::try_lock_folder("游戏 🎮");
  EXPECT_TRUE(lock);
  EXPECT_FALSE(detail::try_lock_folder("游戏 🎮"));
  lock.reset();
  EXPECT_TRUE(detail::try_lock_folder("游戏 🎮"));
}

TEST_F(Files, AScratchFileCanBeReadAndLeavesNothing) {
  {
    const detail::ScratchFile scratch = detail::create_scratch_file(name("-"));
    ASSERT_TRUE(scratch.file);
    std::fputs("text", scratch.file.get());
    std::fflush(scratch.file.get());
    EXPECT_EQ(detail::size_of_file(detail::open_to_read(scratch.path).get()), 4);
  }
  EXPECT_TRUE(fs::is_empty(u8"游戏 🎮"));
}

}  // namespace
}  // namespace mayfly::test
