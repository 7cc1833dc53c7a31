#include <cmath>
#include <filesystem>
#include "capture/capture_error.h"
#include "capture/capture_writer.h"
#include "capture/client_playback.h"
#include "capture/records.h"
#include "capture/viewer.h"
#include "captures/replay_server.h"
#include "client/client_access.h"
#include "json/json_document.h"

namespace mayfly {
namespace {

using ::testing::Contains;
using ::testing::Not;
using ::testing::ThrowsMessage;

/// Ann writes entity 1 and cannot see entity 2. What happens is done between ticks 10, 20 and 30.
void record_duel(const std::string& prefix, int wound = 4) {
  Rig rig(game::schema(),
          {.authenticate = grant_what_is_asked, .capture = {.file = prefix + "server.mayfly", .build_id = "v7"}});
  World& world = rig.server().world();
  const Subscription answering = answer_with_double<Ping>(rig.server());
  const Entity hero = world.spawn(Health{10}, Bag{});
  world.spawn(Health{20}, Access{.read = {.any_of = {"admin"}}});
  Client& ann = rig.join({.join_payload = "ann", .capture = {.file = prefix + "ann.mayfly"}});
  world.assign_authority<Bag>(hero, rig.connection_of(ann));
  rig.tick(10 - static_cast<int>(rig.server().server_tick()));
  world.write<Health>(hero).current -= wound;
  world.emit(hero, Damaged{wound});
  rig.server().capture().mark("first \x1b[31mblood");
  rig.tick(10);
  Rig::frame(ann, [](World& own) {
    own.write<Bag>(own.entity_with({1})).label = "loot";
    own.request<Ping>({21});
  });
  rig.tick(10);
  ann.disconnect();
  rig.tick(5);
}

class CaptureTools : public ::testing::Test {
 protected:
  CaptureTools() { record_duel(""); }

  static std::vector<std::string> lines(const tool::Excerpt& excerpt, const tool::LineChoice& choice = {}) {
    Transcript said;
    tool::print_lines(excerpt, choice, said);
    return said.lines;
  }

  test::ScratchFolder folder;
  Transcript said;
};

TEST_F(CaptureTools, InfoPairsTheFilesAndCountsBytes) {
  tool::print_info("server.mayfly", true, said);
  tool::print_info("ann.mayfly", true, said);
  const detail::Json server = detail::parse_json(said.lines.at(0)).root;
  const detail::Json ann = detail::parse_json(said.lines.at(1)).root;
  EXPECT_EQ(detail::scalar_text(server.at("build")), "v7");
  EXPECT_EQ(detail::scalar_text(server.at("seconds")), "0.700");
  EXPECT_EQ(detail::scalar_text(server.at("session")).size(), 32U);
  EXPECT_EQ(detail::scalar_text(server.at("session")), detail::scalar_text(ann.at("session")));
  const detail::Json& client = server.at("clients").at(0);
  EXPECT_EQ(detail::scalar_text(client.at("name")), "ann");
  EXPECT_EQ(detail::scalar_text(client.at("end")), "ClientLeft");
  EXPECT_GT(client.at("bytes_sent").get<int>(), ann.at("clients").at(0).at("bytes_received").get<int>());
  const auto bytes = [](const detail::Json& info, const char* way) {
    const detail::Json& components = info.at("components");
    const auto is_bag = [](const detail::Json& row) { return row.at("name") == "game.Bag"; };
    return std::find_if(components.begin(), components.end(), is_bag)->at(way).get<int>();
  };
  EXPECT_GT(bytes(server, "bytes_received"), 4);
  EXPECT_EQ(bytes(server, "bytes_received"), bytes(ann, "bytes_sent"));
  EXPECT_EQ(bytes(server, "bytes_sent"), bytes(ann, "bytes_received"));
}

TEST_F(CaptureTools, InfoShowsAMarkAsText) {
  tool::print_info("server.mayfly", false, said);
  EXPECT_THAT(said.lines, Contains("    10    0.200  first \\x1b[31mblood"));
}

TEST_F(CaptureTools, LinesAreFilteredByTickEntityTypeAndKind) {
  EXPECT_THAT(
      lines({.file = "server.mayfly", .from = 11, .to = 20}),
      ElementsAre(
          R"({"tick": 11, "entity": 1, "kind": "ReceivedUpdates", "type": "game.Health", "value": {"current": 6}})",
          R"({"tick": 11, "entity": 1, "kind": "ReceivedEvents", "type": "game.Damaged", "value": {"amount": 4}})"));
  EXPECT_THAT(lines({"server.mayfly"}, {.entities = {2}, .types = {"game.Health"}}),
              ElementsAre(HasSubstr(R"("current": 20)")));
  EXPECT_THAT(lines({"server.mayfly"}, {.kinds = {"Mark"}}),
              ElementsAre(HasSubstr(R"("value": "first \u001b[31mblood")")));
  EXPECT_THAT([] { lines({.file = "server.mayfly", .from = 99}); },
              ThrowsMessage<detail::CaptureError>(HasSubstr("has only ticks 1 to 36")));
}

TEST_F(CaptureTools, AServersLinesTellOfItsClients) {
  EXPECT_THAT(lines({"server.mayfly"}, {.kinds = {"Connected", "CommandRequests", "CommandResponses", "Disconnected"}}),
              ElementsAre(HasSubstr(R"("kind": "Connected", "type": null, "value": {"name": "ann")"),
                          HasSubstr(R"("value": {"value": 21}, "request": 1, "caller": {"name": "ann")"),
                          HasSubstr(R"("value": {"value": 42}, "request": 1, "status": "Success", "client": "ann")"),
                          HasSubstr(R"("reason": "ClientLeft", "message": "the client left"}, "client": "ann")")));
  EXPECT_THAT(lines({"server.mayfly"}, {.kinds = {"AuthorityChanges"}}),
              Contains(HasSubstr(R"("Authoritative", "client": "ann")")));
}

TEST_F(CaptureTools, AClientsViewInTheServersFileIsWhatItsOwnHas) {
  const tool::LineChoice state{
      .kinds = {"EntityAdded", "ComponentAdded", "ReceivedUpdates", "ReceivedEvents", "Synchronized"}};
  EXPECT_EQ(lines({"server.mayfly", "ann"}, state), lines({"ann.mayfly"}, state));
  EXPECT_THAT(lines({"server.mayfly", "ann"}), Not(Contains(HasSubstr(R"("entity": 2)"))));
  EXPECT_THAT(lines({"ann.mayfly"}), Contains(HasSubstr(R"("value": {"value": 42}, "request": 1)")));
}

TEST_F(CaptureTools, StateIsAWorldFile) {
  tool::print_state({.file = "server.mayfly", .client = "ann", .to = 11}, said);
  EXPECT_THAT(said.lines, ElementsAre(R"({"entities": [)",
                                      HasSubstr(R"({"id": 1, "components": {"game.Health": {"current": 6,)"), "]}"));
  tool::print_state({.file = "server.mayfly", .client = "ann"}, said);
  EXPECT_THAT(said.text(), HasSubstr("loot"));
  EXPECT_THAT([&] { tool::print_state({.file = "server.mayfly", .to = 37}, said); },
              ThrowsMessage<detail::CaptureError>(HasSubstr("has only ticks")));
}

TEST_F(CaptureTools, DiffNamesTheFirstField) {
  record_duel("same-");
  record_duel("harder-", 5);
  EXPECT_FALSE(tool::print_difference("server.mayfly", "same-server.mayfly", false, said));
  EXPECT_TRUE(tool::print_difference("server.mayfly", "harder-server.mayfly", false, said));
  EXPECT_TRUE(tool::print_difference("ann.mayfly", "harder-ann.mayfly", true, said));
  EXPECT_THAT(
      said.lines,
      ElementsAre(
          HasSubstr("no difference in ticks 1 to 36"), "tick 11, entity 1, game.Health, current: 6 against 5",
          HasSubstr(
              R"("difference": {"tick": 11, "entity": 1, "type": "game.Health", "field": "current", "first": "6", "second": "5"})")));
  EXPECT_THAT([&] { tool::print_difference("server.mayfly", "harder-ann.mayfly", false, said); },
              ThrowsMessage<detail::CaptureError>(HasSubstr("have no connection in common")));
}

TEST_F(CaptureTools, DiffFindsAClientThatWasSentSomethingElse) {
  record_duel("harder-", 5);
  // The other session's file, passed off as one of this session.
  detail::Playback other("harder-server.mayfly");
  capture::Header header = other.header();
  header.set_session_id(detail::Playback("server.mayfly").header().session_id());
  detail::CaptureWriter writer(header, other.model(), {5s, {}, {}});
  writer.open(std::make_shared<detail::CaptureFile>("forged.mayfly"));
  std::string records;
  detail::append_record(records, capture::Record::kKeyframe, capture::Keyframe{});
  while (const capture::Record* record = other.next()) detail::append_record(records, *record);
  writer.write(records);
  writer.close();
  EXPECT_TRUE(tool::print_difference("forged.mayfly", "ann.mayfly", false, said));
  EXPECT_THAT(said.lines, ElementsAre("tick 11, entity 1, game.Health, current: 5 against 6"));
}

TEST_F(CaptureTools, Rule39_CutWritesAPrivateFileAlsoThroughALink) {
  namespace fs = std::filesystem;
  fs::permissions("ann.mayfly", fs::perms::others_read, fs::perm_options::add);
  fs::create_symlink("ann.mayfly", "latest");
  tool::cut({.file = "server.mayfly", .to = 12}, "latest", said);
  EXPECT_TRUE(fs::is_symlink("latest"));
  EXPECT_EQ(detail::Playback("ann.mayfly").ticks().last, 12U);
  EXPECT_EQ(fs::status("ann.mayfly").permissions(), fs::perms::owner_read | fs::perms::owner_write);

  fs::create_symlink("absent", "dangling");
  fs::create_directory("folder");
  for (const char* output : {"dangling", "folder"}) {
    EXPECT_THAT([&] { tool::cut({"server.mayfly"}, output, said); },
                ThrowsMessage<detail::CaptureError>(HasSubstr("not a regular file")));
  }
}

TEST_F(CaptureTools, TicksAreCheckedAgainstEachOfAClientsConnections) {
  {
    Rig rig(game::schema());
    const Subscription spawning =
        rig.server().scene().on<UpdateFrame>([&](const UpdateFrame&) { rig.server().world().spawn(Health{}); });
    Client& client = rig.join({.capture = {.file = "twice.mayfly"}});
    rig.tick(10);
    client.disconnect();
    rig.tick(2);
    ASSERT_TRUE(client.connect(rig.server().url()));
    rig.tick(10);
  }
  EXPECT_THAT([&] { tool::cut({.file = "twice.mayfly", .from = 5}, "part.mayfly", said); },
              ThrowsMessage<detail::CaptureError>(HasSubstr("pick one with --client")));
  tool::cut({.file = "twice.mayfly", .client = "1", .from = 5}, "part.mayfly", said);
  EXPECT_EQ(detail::Playback("part.mayfly").index().connections_size(), 1);
  EXPECT_THAT([] { lines({.file = "twice.mayfly", .from = 99}); },
              ThrowsMessage<detail::CaptureError>(HasSubstr("has only ticks")));
}

TEST_F(CaptureTools, AClientThatWasTurnedAwayStillTellsWhy) {
  {
    const auto refuse = [](const JoinRequest&) -> Result<Identity> {
      return Error{ErrorCode::InvalidArgument, "full"};
    };
    Rig rig(game::schema(), {.authenticate = refuse});
    rig.add_client({.capture = {.file = "refused.mayfly"}});
    rig.tick(10);
  }
  EXPECT_THAT(lines({"refused.mayfly"}), ElementsAre(HasSubstr(R"("reason": "Refused")")));
  Viewer viewer("refused.mayfly");
  Tape<Disconnected> ends(viewer.client);
  ASSERT_TRUE(viewer.started);
  viewer.seek(std::uint64_t{3});
  viewer.replay().resume();
  viewer.play_to_end();
  ASSERT_FALSE(ends.seen.empty());
  EXPECT_EQ(ends.seen[0].reason, DisconnectReason::Refused);
}

TEST_F(CaptureTools, APlayersLastTickShowsWhatItLastHad) {
  Viewer viewer("server.mayfly", "ann");
  const std::uint64_t last = viewer.replay().last_tick();
  viewer.seek(last);
  EXPECT_EQ(count_in(viewer.world()), 6);
  tool::print_state({.file = "server.mayfly", .client = "ann", .to = last}, said);
  EXPECT_THAT(said.text(), HasSubstr("loot"));
}

TEST_F(CaptureTools, ValuesThatNoPeerWritesAreRefused) {
  forge("ann.mayfly", "schema.mayfly", [](capture::Record& record) {
    if (record.has_joined()) record.mutable_joined()->set_descriptors("nonsense");
  });
  EXPECT_THROW(lines({"schema.mayfly"}), detail::CaptureError);
  for (const double dt : {-1.0, std::nan("")}) {
    forge("server.mayfly", "dt.mayfly", [dt](capture::Record& record) {
      if (record.has_server_tick()) record.mutable_server_tick()->set_dt_seconds(dt);
    });
    EXPECT_THAT([] { lines({"dt.mayfly"}); },
                ThrowsMessage<detail::CaptureError>(HasSubstr("dt is not a length of time")));
  }
}

TEST_F(CaptureTools, ARecordOfTheOtherKindOfCaptureIsRefused) {
  forge("ann.mayfly", "ticks.mayfly", [](capture::Record& record) {
    if (!record.has_received() || record.received().number() < 12) return;
    record.mutable_server_tick()->add_clients()->set_client(1);
  });
  forge("server.mayfly", "frames.mayfly", [](capture::Record& record) {
    if (record.server_tick().number() == 12) record.mutable_frame_start();
  });
  for (const char* file : {"ticks.mayfly", "frames.mayfly"}) {
    const auto play = [file] {
      detail::Playback playback(file);
      for (auto client = detail::ClientPlayback::to_play(playback, "", 0); client.next() != nullptr;) {
      }
    };
    EXPECT_THAT(play, ThrowsMessage<detail::CaptureError>(HasSubstr("not of this kind of capture"))) << file;
  }
}

class Served : public CaptureTools {
 protected:
  void serve(const tool::Excerpt& excerpt) {
    replay_server.emplace(*machine, ServerOptions{.url = "tcp://127.0.0.1:0", .logger = log.logger()}, excerpt, 1,
                          said);
    ASSERT_TRUE(client.connect(replay_server->url()));
  }

  [[nodiscard]] bool run_until(const std::function<bool()>& done) {
    return rig.run_until([&] {
      replay_server->step();
      client.step();
      return done();
    });
  }

  Log log;
  Rig rig{game::schema()};
  std::unique_ptr<detail::Network> machine = detail::add_machine(rig);
  std::optional<tool::ReplayServer> replay_server;
  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  Subscription ticking = rig.server().scene().on<UpdateFrame>([this](const UpdateFrame&) { clock->advance(20ms); });
  Client client = detail::ClientAccess::make(game::schema(), {.loop = {.clock = clock}}, detail::add_machine(rig));
  World& world = client.world();
};

TEST_F(Served, AClientWatchesTheWholeWorldAndIsDeniedItsRequests) {
  serve({"server.mayfly"});
  Tape<ReceivedEvents<Damaged>> events(client);
  Tape<CommandResponses<Ping>> responses(client);
  Tape<Disconnected> ends(client);
  ASSERT_TRUE(run_until([&] { return client.synchronized(); }));
  EXPECT_EQ(count_in(world), 10);
  EXPECT_TRUE(world.entity_with({2}));
  world.request<Ping>({});
  ASSERT_TRUE(run_until([&] { return !ends.seen.empty(); }));
  EXPECT_EQ(events.seen.size(), 1U);
  EXPECT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::PermissionDenied));
  EXPECT_EQ(ends.seen[0].reason, DisconnectReason::ServerShutDown);
  EXPECT_EQ(client.server_tick(), 36U);
}

TEST_F(Served, AClientWatchesAsOnePlayerFromEitherFile) {
  for (const tool::Excerpt& excerpt :
       {tool::Excerpt{"server.mayfly", "ann"}, {"server.mayfly", "ann", 15}, {"ann.mayfly"}, {"ann.mayfly", "", 15}}) {
    serve(excerpt);
    ASSERT_TRUE(run_until([&] { return client.synchronized(); }));
    EXPECT_EQ(world.get<Connection>(world.connection()).identity.name, "ann");
    EXPECT_EQ(count_in(world), excerpt.from ? 6 : 10);
    EXPECT_FALSE(world.entity_with({2}));
    Tape<ReceivedUpdates<Bag>> updates(client);
    Tape<AuthorityChanges<Bag>> grants(client);
    ASSERT_TRUE(run_until([&] { return client.state() == ClientState::Disconnected; }));
    ASSERT_EQ(updates.seen.size(), 1U);
    EXPECT_EQ(updates.seen[0].label, "loot");
    EXPECT_THAT(grants.seen, IsEmpty());
  }
}

TEST_F(Served, TheFileMayGoWhileItIsServed) {
  serve({"server.mayfly"});
  std::filesystem::remove("server.mayfly");
  ASSERT_TRUE(run_until([&] { return client.synchronized(); }));
  EXPECT_EQ(count_in(world), 10);
}

}  // namespace
}  // namespace mayfly
