#include <filesystem>
#include <ranges>

#include "capture/container.h"
#include "capture/playback.h"
#include "capture/recorded_server.h"
#include "capture/viewer.h"
#include "client/client_access.h"
#include "support/system.h"

namespace mayfly {
namespace {

class Recording : public ::testing::Test {
 protected:
  void start(CaptureOptions capture) {
    rig.emplace(game::schema(), ServerOptions{.capture = std::move(capture), .logger = log.logger()});
    const Entity entity = server().world().spawn(Health{});
    server().scene().on<UpdateFrame>(entity, [this, entity](const UpdateFrame&) {
      server().world().write<Health>(entity).current = static_cast<int>(server().server_tick());
    });
  }

  Server& server() { return rig->server(); }

  /// Also checks the count at both ends.
  static std::pair<int, int> ticks_of(const std::string& file) {
    Viewer viewer(file);
    EXPECT_EQ(viewer.log.text(), "");
    const std::pair<int, int> ticks(viewer.replay().first_tick(), viewer.replay().last_tick());
    for (const int tick : {ticks.second, ticks.first}) {
      viewer.seek(static_cast<std::uint64_t>(tick));
      EXPECT_EQ(count_in(viewer.world()), tick);
    }
    return ticks;
  }

  static std::string unpacked(const std::string& file) {
    detail::ChunkReader reader(file);
    std::string all;
    std::string content;
    for (std::uint64_t offset = detail::capture_lead().size(); !reader.end_of_index_at(offset); all += content) {
      offset = reader.read(offset, reader.size(), content).value();
    }
    return all;
  }

  test::ScratchFolder folder;
  Log log;
  std::optional<Rig> rig;
};

TEST_F(Recording, ItSaysWhichTickOfEachRowAClientHad) {
  rig.emplace(game::schema(),
              ServerOptions{.capture = {.file = "a.mayfly", .keyframe_period = 100ms}, .logger = log.logger()});
  World& world = server().world();
  for (int count = 0; count < 12; ++count) world.spawn(Health{});
  Client& ann = rig->join();
  // Each Health holds the tick that it is from.
  std::map<std::uint64_t, std::map<std::uint64_t, std::uint64_t>> had;
  for (int tick = 0; tick < 90; ++tick) {
    if (tick == 5 || tick == 30) server().set_budget(rig->connection_of(ann), tick == 5 ? 25 : 0);
    if (tick == 40) server().set_interest(rig->connection_of(ann), {{.max_rate = 7}});
    for (auto [entity, health] : world.query<Write<Health>>())
      health.current = static_cast<int>(server().server_tick()) + 1;
    rig->tick();
    for (auto [entity, health] : ann.world().query<Health>())
      had[server().server_tick()][ann.world().id_of(entity).value] = health.current;
  }
  ASSERT_TRUE(server().capture().flush());

  detail::Playback playback("a.mayfly");
  EXPECT_TRUE(playback.header().lists_outdated_rows());
  int outdated_count = 0;
  for (const auto& [tick, rows] : std::views::reverse(had)) {
    playback.seek_tick(tick);
    const detail::RecordedView& view = static_cast<detail::RecordedServer&>(playback.state()).find(1)->view;
    for (const auto& [entity, value_tick] : rows) {
      const auto& outdated = view.state_of({entity, component_id<Health>}).outdated;
      outdated_count += outdated ? 1 : 0;
      ASSERT_EQ(outdated ? outdated->tick : tick, value_tick) << "entity " << entity << " in tick " << tick;
    }
  }
  EXPECT_GT(outdated_count, 400);
}

TEST_F(Recording, ItStartsAndStopsWhileTheServerRuns) {
  start({});
  rig->tick(10);
  ASSERT_TRUE(server().capture().start("first.mayfly"));
  EXPECT_THAT(server().capture().start("other.mayfly").error().message, HasSubstr("already capturing to first.mayfly"));
  rig->tick(5);
  ASSERT_TRUE(server().capture().stop());
  EXPECT_FALSE(server().capture().running());
  rig->tick(5);
  const Subscription in_frames = server().scene().on<UpdateFrame>([&](const UpdateFrame&) {
    if (server().server_tick() == 23) ASSERT_TRUE(server().capture().start("second.mayfly"));
    if (server().server_tick() == 28) ASSERT_TRUE(server().capture().stop());
  });
  rig->tick(20);
  EXPECT_EQ(ticks_of("first.mayfly"), std::pair(11, 15));
  EXPECT_EQ(ticks_of("second.mayfly"), std::pair(24, 27));
}

TEST_F(Recording, TheFlightRecorderKeepsAtLeastItsTimeAndLittleMore) {
  start({.keep_last = 2s});
  rig->tick(30);
  ASSERT_TRUE(server().capture().save_recent("early.mayfly"));
  rig->tick(970);
  ASSERT_TRUE(server().capture().save_recent("late.mayfly"));
  ASSERT_TRUE(server().capture().flush());
  EXPECT_EQ(ticks_of("early.mayfly"), std::pair(1, 30));
  const auto [first, last] = ticks_of("late.mayfly");
  EXPECT_EQ(last, 1000);
  EXPECT_GE(last - first + 1, 100);
  EXPECT_LE(last - first + 1, 150);
}

TEST_F(Recording, AFileComesAndGoesBesideTheFlightRecorder) {
  start({.keep_last = 10s});
  rig->tick(10);
  ASSERT_TRUE(server().capture().start("file.mayfly"));
  rig->tick(10);
  ASSERT_TRUE(server().capture().stop());
  rig->tick(10);
  ASSERT_TRUE(server().capture().save_recent("recent.mayfly"));
  ASSERT_TRUE(server().capture().flush());
  EXPECT_EQ(ticks_of("file.mayfly"), std::pair(11, 20));
  EXPECT_EQ(ticks_of("recent.mayfly"), std::pair(1, 30));
}

TEST_F(Recording, KeyframesKeepTheirPaceAsTheWorldOutgrowsTheGamesThreadAndShrinksAgain) {
  start({.file = "server.mayfly", .keyframe_period = 200ms});
  World& world = server().world();
  std::vector<Entity> crowd;
  std::map<std::uint64_t, std::uint64_t> checksums;
  for (int tick = 1; tick <= 95; ++tick) {
    while (tick == 25 && crowd.size() < 101'000) crowd.push_back(world.spawn(Position{}));
    for (std::size_t index = 0; index < crowd.size(); ++index) {
      if (tick == 55) world.destroy(crowd[index]);
      if (tick < 55 && index % 4 == 0)
        world.write<Position>(crowd[index]).x = static_cast<double>(index * index % tick);
    }
    rig->tick();
    if (tick % 19 == 4) checksums[server().server_tick()] = world.checksum();
  }
  ASSERT_TRUE(server().capture().stop());

  std::vector<std::uint64_t> ticks;
  const detail::Playback playback("server.mayfly");
  for (const auto& keyframe : playback.index().keyframes()) ticks.push_back(keyframe.moment().tick());
  EXPECT_THAT(ticks, ElementsAre(0, 10, 20, 30, 40, 50, 60, 70, 80, 90));
  Viewer viewer("server.mayfly");
  for (const auto& [tick, checksum] : checksums | std::views::reverse) {
    viewer.seek(tick);
    EXPECT_EQ(viewer.world().checksum(), checksum) << tick;
  }
}

TEST_F(Recording, AClientHasAFlightRecorderToo) {
  start({});
  Client& client = rig->join({.capture = {.keep_last = 1s}, .logger = log.logger()});
  rig->tick(500);
  ASSERT_TRUE(client.capture().save_recent("recent.mayfly"));
  ASSERT_TRUE(client.capture().flush());
  const auto [first, last] = ticks_of("recent.mayfly");
  EXPECT_EQ(last, client.server_tick());
  EXPECT_NEAR(last - first, 62, 14);
  EXPECT_MISUSE(server().capture().save_recent("none.mayfly"), "keep_last");
}

TEST_F(Recording, MarksKeepTheirTickAndTime) {
  start({.file = "marked.mayfly"});
  rig->tick(25);
  server().capture().mark("the door stuck");
  rig->tick(25);
  ASSERT_TRUE(server().capture().stop());
  const std::vector<Mark> marks = Viewer("marked.mayfly").replay().marks();
  ASSERT_EQ(marks.size(), 1U);
  EXPECT_EQ(marks[0].text, "the door stuck");
  EXPECT_EQ(marks[0].tick, 25U);
  EXPECT_NEAR(marks[0].time.count(), 0.5, 0.001);
}

TEST_F(Recording, NoCaptureHoldsAJoinPayloadUnlessAskedTo) {
  start({.file = "server.mayfly", .build_id = "build-77"});
  rig->join({.join_payload = "secret-token", .capture = {.file = "client.mayfly"}});
  rig->join({.join_payload = "red-team", .capture = {.file = "open.mayfly", .keep_join_payloads = true}});
  rig->tick(300);
  rig.reset();
  EXPECT_THAT(unpacked("server.mayfly"), HasSubstr("build-77"));
  EXPECT_THAT(unpacked("server.mayfly") + unpacked("client.mayfly"), ::testing::Not(HasSubstr("secret-token")));
  EXPECT_THAT(unpacked("open.mayfly"), HasSubstr("red-team"));
}

TEST_F(Recording, AFullDiskStopsTheCaptureAndTheGameGoesOn) {
  start({.file = "/dev/full", .keep_last = 1s});
  Client& client = rig->join();
  const Result<> flushed = server().capture().flush();
  ASSERT_FALSE(flushed);
  EXPECT_EQ(flushed.error().message, "cannot write /dev/full: No space left on device");
  EXPECT_FALSE(server().capture().running());
  EXPECT_THAT(log.text(), HasSubstr("the capture has stopped: cannot write /dev/full"));
  rig->tick(10);
  EXPECT_EQ(count_in(client.world()), server().server_tick());
  ASSERT_TRUE(server().capture().start("elsewhere.mayfly"));
  rig->tick(3);
  ASSERT_TRUE(server().capture().stop());
  EXPECT_EQ(ticks_of("elsewhere.mayfly").second, server().server_tick());
}

TEST_F(Recording, AFileThatCannotBeMadeIsRefusedAtOnce) {
  EXPECT_MISUSE(start({.file = "absent/server.mayfly"}),
                "cannot write absent/server.mayfly: No such file or directory");
  start({});
  EXPECT_MISUSE(rig->add_client({.capture = {.file = "absent/client.mayfly"}}), "cannot write absent/client.mayfly");
}

TEST_F(Recording, Rule39_ACaptureKeepsAnEarlierOneAndRefusesAnyOtherFile) {
  start({.file = "old.mayfly", .keep_last = 10s});
  rig->tick(2);
  ASSERT_TRUE(server().capture().stop());
  const std::string old = test::ScratchFolder::read("old.mayfly");
  std::string newer = old;
  ++newer[16];
  for (const std::string& bytes : {old, newer, old.substr(0, 5), std::string()}) {
    ASSERT_TRUE(server().capture().start(folder.write("file", bytes)));
    rig->tick(2);
    ASSERT_TRUE(server().capture().stop());
    EXPECT_EQ(ticks_of("file").second, server().server_tick());
    EXPECT_TRUE(test::is_private("file"));
  }
  std::vector<std::string> kept;
  for (const auto& entry : std::filesystem::directory_iterator(".")) {
    if (entry.path().filename().string().starts_with("file-")) kept.push_back(test::ScratchFolder::read(entry.path()));
  }
  EXPECT_THAT(kept, ::testing::UnorderedElementsAre(old, newer, old.substr(0, 5)));
  EXPECT_THAT(log.text(), HasSubstr("the earlier file is now file-2"));
  for (const std::string& bytes : {std::string("x"), old.substr(0, 8) + "another program's frame"}) {
    folder.write("file", bytes);
    for (const Result<>& refused : {server().capture().start("file"), server().capture().save_recent("file")}) {
      ASSERT_FALSE(refused);
      EXPECT_EQ(refused.error().message, "cannot write file: it exists and is not a capture, so it is left as it is");
    }
    EXPECT_EQ(test::ScratchFolder::read("file"), bytes);
  }
}

TEST_F(Recording, Rule39_AFileThatIsBeingWrittenIsRefusedToOthers) {
  start({.file = "server.mayfly"});
  std::filesystem::create_symlink("server.mayfly", "link");
  Client& client = rig->join();
  for (const char* name : {"server.mayfly", "link"})
    EXPECT_THAT(client.capture().start(name).error().message, HasSubstr("another capture is being written to it"));
  rig->tick(3);
  ASSERT_TRUE(server().capture().stop());
  EXPECT_EQ(ticks_of("server.mayfly"), std::pair(1, static_cast<int>(server().server_tick())));
  EXPECT_TRUE(client.capture().start("link"));
  EXPECT_TRUE(std::filesystem::is_symlink("link"));
}

TEST_F(Recording, ChangingFilesWithinAFrameLosesNoTick) {
  start({.file = "first.mayfly"});
  const Subscription changing = server().scene().on<UpdateFrame>([&](const UpdateFrame&) {
    if (server().server_tick() != 8) return;
    ASSERT_TRUE(server().capture().stop());
    ASSERT_TRUE(server().capture().start("second.mayfly"));
  });
  rig->tick(12);
  ASSERT_TRUE(server().capture().stop());
  EXPECT_EQ(ticks_of("first.mayfly"), std::pair(1, 7));
  EXPECT_EQ(ticks_of("second.mayfly"), std::pair(8, 12));
}

TEST_F(Recording, StoppingBeforeAnythingIsRecordedSaysSo) {
  start({});
  Rig::frame(server(), [&](World&) {
    ASSERT_TRUE(server().capture().start("blank.mayfly"));
    const Result<> stopped = server().capture().stop();
    ASSERT_FALSE(stopped);
    EXPECT_THAT(stopped.error().message, HasSubstr("blank.mayfly holds nothing"));
  });
}

TEST_F(Recording, AMarkFromTheSetUpIsKept) {
  start({});
  {
    Client client =
        detail::ClientAccess::make(game::schema(), {.capture = {.file = "client.mayfly"}}, detail::add_machine(*rig));
    client.capture().mark("map loaded");
    ASSERT_TRUE(client.connect(server().url()));
    Rig::frame(client, {});
  }
  EXPECT_EQ(detail::Playback("client.mayfly").index().marks_size(), 1);
}

TEST_F(Recording, AReplayKeepsToTheLimitsOfTheClientThatPlaysIt) {
  start({.file = "lists.mayfly"});
  server().world().spawn(Bag{.slots = std::vector<int>(500, 1)});
  rig->tick(3);
  ASSERT_TRUE(server().capture().stop());
  const auto play = [&](std::size_t limit) {
    return rig->add_client({.url = "replay://lists.mayfly", .max_list_entries = limit}).run();
  };
  EXPECT_TRUE(play(1000));
  EXPECT_THAT(play(100).error().message, HasSubstr("over the limit of 100"));
}

}  // namespace
}  // namespace mayfly
