#include <filesystem>

#include "capture/viewer.h"
#include "captures/summary.h"
#include "tools/inspector/asker.h"

namespace mayfly {
namespace {

using ::testing::ThrowsMessage;

class InspectedFile : public ::testing::Test {
 protected:
  /// Between ticks 20 and 21 Ann calls the server, and Bob, who never answers, and is given interest around entity 1.
  static void record_calls() {
    Rig rig(game::schema(),
            {.authenticate = grant_what_is_asked, .capture = {.file = "server.mayfly", .keyframe_period = 100ms}});
    World& world = rig.server().world();
    const Subscription answering = answer_with_double<Ping>(rig.server());
    const Entity hero = world.spawn(Health{10}, Position{3, 0, 4}, Metadata{"Knight", "Percival"});
    Client& ann = rig.join({.join_payload = "ann", .capture = {.file = "ann.mayfly"}});
    Client& bob = rig.join({.join_payload = "bob"});
    world.assign_authority<Health>(hero, rig.connection_of(bob));
    world.assign_authority<Metadata>(hero, rig.connection_of(rig.join({.join_payload = "cat"})));
    rig.tick(20 - static_cast<int>(rig.server().server_tick()));
    rig.server().set_interest(rig.connection_of(ann), {{.constraint = {.sphere = Sphere{7, {1, 0, 0}, true}}}}, hero);
    rig.server().capture().mark("calling");
    Rig::frame(ann, [](World& own) {
      own.request<Ping>({21});
      own.request<Heal>(own.entity_with({1}), {5}, {.timeout = 200ms});
    });
    rig.tick(40);
  }

  static std::string counted_at(Asker& ask, std::uint64_t tick) {
    return ask.at(tick, "entity", {{"entity", "1"}})["components"][0]["value"]["current"].text();
  }

  test::ScratchFolder folder;
};

TEST_F(InspectedFile, CommandsArePairedWithTheirResponses) {
  record_calls();
  Asker ask("server.mayfly");
  const Answer rows = ask.at(21, "feed")["rows"];
  EXPECT_EQ(rows[0].json(),
            R"({"kind": "CommandRequests", "peer": "ann", "type": "game.Commands.Ping", "status": "Success", )"
            R"("pairedTick": 21, "milliseconds": 0.0, "value": {"value": 21}, "key": "CommandRequests-1-1"})");
  EXPECT_EQ(rows[1]["status"].text(), "Timeout");
  EXPECT_EQ(rows[1]["milliseconds"].text(), "180.0") << "it had waited for a tick";
  EXPECT_EQ(rows[2]["value"].json(), R"({"value": 42})");

  const std::uint64_t failed_at = rows[1]["pairedTick"].number();
  EXPECT_EQ(failed_at, 30U);
  const Answer failure = ask.at(failed_at, "feed", {{"entity", "1"}})["rows"][0];
  EXPECT_EQ(failure["type"].text(), "game.Commands.Heal");
  EXPECT_EQ(failure["pairedTick"].number(), 21U);
  EXPECT_EQ(ask("markers")["failures"].json(), R"([{"tick": 30, "count": 1}])");
  EXPECT_EQ(ask("markers", {{"parts", "1"}})["connections"][0]["count"].number(), 3U);
  EXPECT_EQ(ask.at(20, "feed")["rows"][0].json(), R"({"kind": "Mark", "text": "calling", "key": "Mark-0"})");
}

TEST_F(InspectedFile, AClientsOwnCallsArePairedToo) {
  record_calls();
  Asker ask("ann.mayfly");
  const Answer response = ask.at(21, "feed", {{"hide", "Disconnected"}})["rows"][0];
  EXPECT_EQ(response["type"].text(), "game.Commands.Ping");
  EXPECT_EQ(response["milliseconds"].text(), "20.0");
  EXPECT_EQ(ask.at(response["pairedTick"].number(), "feed", {{"hide", "Connected"}})["rows"][0]["status"].text(),
            "Success");
}

TEST_F(InspectedFile, AClientsFeedHasTheCommandsThatItHandles) {
  record_calls();
  Asker ask("server.mayfly");
  for (const std::uint64_t tick : {21, 30}) {
    const Answer bobs = ask.at(tick, "feed", {{"client", "2"}});
    EXPECT_EQ(bobs["total"].number(), 1U);
    EXPECT_EQ(bobs["rows"][0]["type"].text(), "game.Commands.Heal");
    EXPECT_EQ(ask.at(tick, "feed", {{"client", "3"}})["total"].number(), 0U);
  }
}

TEST_F(InspectedFile, PairingManyCommandsKeepsFewInMemory) {
  {
    Rig rig(game::schema(), {.capture = {.file = "busy.mayfly", .keyframe_period = 200ms}});
    const Subscription answering = answer_with_double<Ping>(rig.server());
    World& world = rig.server().world();
    const Entity hero = world.spawn(Health{});
    Client& ann = rig.join();
    world.assign_authority<Health>(hero, rig.connection_of(ann));
    rig.tick(10 - static_cast<int>(rig.server().server_tick()));
    world.request<Heal>(hero, {1}, {.timeout = 15s});
    for (int tick = 0; tick < 1000; ++tick, rig.tick()) {
      for (int count = 0; count < 5; ++count) ann.world().request<Ping>({tick});
    }
  }
  const tool::Recording recording(detail::CaptureReader("busy.mayfly"), "");
  tool::ExchangeFinder finder(recording);
  tool::ItemReader reader(recording, {});
  std::size_t found = 0;
  double longest = 0;
  while (reader.next()) {
    for (const tool::DatedItem& dated : reader.items()) {
      if (!dated.item.is_command()) continue;
      const std::optional<tool::Exchange> exchange = finder.find(dated.item, dated.tick);
      ASSERT_TRUE(exchange && exchange->milliseconds()) << dated.item.key() << " in tick " << dated.tick;
      longest = std::max(longest, *exchange->milliseconds());
      ASSERT_LT(finder.size(), 700U);
      ++found;
    }
  }
  EXPECT_GT(found, 9900U);
  EXPECT_NEAR(longest, 15'000, 40);

  Asker ask("busy.mayfly");
  EXPECT_EQ(ask.search("ping")["total"].number(), 1000U);
  EXPECT_EQ(ask.search("ping")["found"].number(), found / 2 - 1);
}

TEST_F(InspectedFile, InterestThatTheServerGaveIsDrawnAlsoAfterAKeyframe) {
  record_calls();
  Asker ask("server.mayfly");
  for (const int tick : {55, 21}) {
    EXPECT_EQ(ask.at(tick, "map", {{"client", "1"}})["areas"].json(),
              R"([{"kind": "sphere", "centre": [4.0, 0.0, 4.0], "reach": [7.0, 7.0, 7.0], "excludes": false}])");
  }
  EXPECT_EQ(ask.at(20, "map", {{"client", "1"}})["areas"].json(), "[]");
  EXPECT_EQ(ask.at(55, "map", {{"client", "2"}})["areas"].json(), "[]");
}

TEST_F(InspectedFile, ASearchGoesByIdNameTypeComponentAndWriter) {
  record_calls();
  Asker ask("server.mayfly");
  for (const char* search : {"1", "PERC", "knight", "game.health", "bob", " knight  bob "}) {
    EXPECT_EQ(ask.at(30, "entities", {{"search", search}})["rows"].json(),
              R"([{"id": "1", "name": "Percival", "type": "Knight", "writer": "cat", "server": "server"}])")
        << search;
  }
  for (const char* search : {"2", "ann", "knight bag"})
    EXPECT_EQ(ask("entities", {{"search", search}})["total"].number(), 0U);
}

TEST_F(InspectedFile, BandwidthAddsUpToWhatInfoGives) {
  record_calls();
  detail::Playback playback("server.mayfly");
  const tool::Summary summary = tool::summarize(playback);
  Asker ask("server.mayfly");
  const auto sent_of = [&](const std::string& by, const std::string& name) {
    std::uint64_t total = 0;
    for (const Answer& series : ask("bandwidth", {{"by", by}})["series"].items()) {
      for (const Answer& bytes : series["sent"].items()) total += series["name"].text() == name ? bytes.number() : 0;
    }
    return total;
  };
  EXPECT_EQ(sent_of("client", "bob"), summary.clients.at(2).traffic.bytes_sent);
  EXPECT_EQ(sent_of("component", "game.Health"), summary.components.at("game.Health").bytes_sent);
  EXPECT_GT(sent_of("component", "game.Health"), 0U);
}

TEST(InspectedBandwidth, BucketsWidenAndLoseNothing) {
  tool::Bandwidth bandwidth(1, 1);
  for (std::uint64_t tick = 1; tick <= 100'000; ++tick) bandwidth.add(tick % 150, tick, {.bytes_sent = 1});
  const Answer all(bandwidth.describe([](std::uint64_t key) { return std::to_string(key); }));
  EXPECT_EQ(all["ticksPerBucket"].number(), 256U);
  EXPECT_EQ(all["series"][100]["name"].text(), "50 more");
  std::uint64_t total = 0;
  for (const Answer& series : all["series"].items()) {
    for (const Answer& bytes : series["sent"].items()) total += bytes.number();
  }
  EXPECT_EQ(total, 100'000U);
}

TEST_F(InspectedFile, AFileIsFollowedAsItIsWritten) {
  record_counting("whole.mayfly", 100, 5);
  const std::string bytes = test::ScratchFolder::read("whole.mayfly");
  Asker ask(folder.write("growing.mayfly", bytes.substr(0, bytes.size() * 3 / 4)));
  EXPECT_THAT(ask.notices(), ElementsAre(HasSubstr("growing.mayfly was cut short")));

  std::ofstream file("growing.mayfly", std::ios::app | std::ios::binary);
  for (const char byte : bytes.substr(bytes.size() * 3 / 4)) {
    file.put(byte).flush();
    ask.catch_up();
    const std::uint64_t last = ask("status")["last"].number();
    ASSERT_EQ(counted_at(ask, last), std::to_string(std::min<std::uint64_t>(last, 100)));
    ASSERT_THAT(ask.notices(), IsEmpty());
  }
  EXPECT_GE(ask("status")["last"].number(), 100U);
  EXPECT_EQ(ask("status")["growing"].text(), "false");

  record_counting("short.mayfly", 3);
  folder.write("growing.mayfly", test::ScratchFolder::read("short.mayfly"));
  ask.catch_up();
  EXPECT_THAT(ask.notices(), ElementsAre(HasSubstr("has been overwritten")));
}

TEST_F(InspectedFile, ALargerCaptureInItsPlaceIsNoGrowth) {
  record_counting("old.mayfly", 100, 5);
  const std::string bytes = test::ScratchFolder::read("old.mayfly");
  Asker ask(folder.write("old.mayfly", bytes.substr(0, bytes.size() * 3 / 4)));
  record_counting("long.mayfly", 400);
  folder.write("old.mayfly", test::ScratchFolder::read("long.mayfly"));
  ask.catch_up();
  EXPECT_THAT(ask.notices(), ElementsAre(HasSubstr("has been overwritten")));
  EXPECT_THAT([&] { counted_at(ask, 30); }, ThrowsMessage<std::runtime_error>(HasSubstr("has been overwritten")));
}

TEST_F(InspectedFile, ItStaysWithACaptureThatARestartHasRenamed) {
  record_counting("match.mayfly", 100);
  Asker ask("match.mayfly");
  record_counting("match.mayfly", 3);
  ask.catch_up();
  EXPECT_THAT(ask.notices(), IsEmpty());
  EXPECT_EQ(counted_at(ask, 90), "90");
}

TEST_F(InspectedFile, DamageCostsOnlyItsOwnTicks) {
  record_counting("whole.mayfly", 100);
  std::string bytes = test::ScratchFolder::read("whole.mayfly");
  const capture::Index::Entry keyframe = detail::CaptureReader("whole.mayfly").index().keyframes(3);
  bytes[keyframe.offset() + 20] ^= 1;
  Asker ask(folder.write("damaged.mayfly", bytes));
  const std::uint64_t last_sound = keyframe.moment().tick();

  EXPECT_THAT(ask.notices(), ElementsAre(HasSubstr("is damaged in the chunk at byte")));
  EXPECT_EQ(counted_at(ask, last_sound), std::to_string(last_sound));
  EXPECT_THAT([&] { counted_at(ask, last_sound + 2); }, ThrowsMessage<std::runtime_error>(HasSubstr("is damaged")));
  EXPECT_EQ(counted_at(ask, 90), "90");
  EXPECT_EQ(ask("status")["gaps"][0]["first"].number(), last_sound + 1);
  const Answer hits = ask.search("current>0")["rows"];
  EXPECT_EQ(hits[0]["lastTick"].number(), last_sound);
  EXPECT_EQ(hits[1]["tick"].number(), ask("status")["gaps"][0]["last"].number());
  for (const std::uint64_t start : {std::uint64_t{5}, last_sound + 2, std::uint64_t{90}}) {
    Asker afresh("damaged.mayfly");
    const Answer history = afresh.history(start, "1", "game.Health", R"(["current"])");
    EXPECT_EQ(history["complete"].text(), "true");
    EXPECT_GE(history["points"].items().size(), 85U);
    for (const Answer& point : history["points"].items()) EXPECT_THAT(point["text"].text(), point["tick"].text());
    const Answer constant = afresh.history(start, "1", "game.Health", R"(["maximum"])");
    EXPECT_EQ(constant["previous"].json() + constant["next"].json(), "nullnull");
  }
}

TEST_F(InspectedFile, BadQuestionsAreRefused) {
  record_counting("count.mayfly", 5);
  Asker ask("count.mayfly");
  EXPECT_EQ(ask.inspection.answer("entity", {{"entity", "18446744073709551616"}}).status, 400);
  EXPECT_EQ(ask.inspection.answer("feed", {{"hide", "Nothing"}}).status, 400);
  EXPECT_EQ(ask.inspection.answer("history", {{"component", "game.Health"}, {"path", "[1]"}}).status, 400);
  EXPECT_EQ(ask.inspection.answer("history", {{"component", "game.Damaged"}, {"path", "[]"}}).status, 400);
  EXPECT_EQ(ask.inspection.answer("nothing", {}).status, 404);
  EXPECT_EQ(counted_at(ask, 0), "1");
  EXPECT_EQ(counted_at(ask, UINT64_MAX), "5");
  EXPECT_EQ(ask("markers", {{"from", "0"}, {"to", "18446744073709551615"}, {"parts", "1"}})["marks"].json(), "[]");
}

}  // namespace
}  // namespace mayfly
