#include <cstring>

#include "inspector/entity_tree.h"
#include "tools/inspector/inspected_sample.h"
#include "world/roaming_game.h"

namespace mayfly {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST_F(InspectedSample, AClientsViewHasTheValuesThatTheClientHad) {
  ASSERT_GT(sample.levels.size(), 200U);
  std::set<std::uint64_t> changes;
  for (const auto& [tick, level] : sample.levels) {
    const Answer gauge = component_in(ask.at(tick, "entity", {{"entity", "1"}, {"client", aurora}}), "sample.Gauge");
    ASSERT_EQ(std::stof(gauge["value"]["level"].text()), level) << "tick " << tick;
    if (gauge["before"].json() != "null") changes.insert(tick);
    if (gauge["asOf"].number() == 0) continue;
    ASSERT_EQ(static_cast<float>(gauge["asOf"].number()) / 10, level);
    ASSERT_EQ(std::stof(gauge["servers"]["level"].text()), static_cast<float>(tick) / 10);
  }
  std::erase_if(changes, [](std::uint64_t tick) { return tick < 40; });
  EXPECT_EQ(changes.size(), 3U) << "one with the response to her command, and two as the cap allows";
}

TEST_F(InspectedSample, AClientsMapAndHistoryHaveThemToo) {
  const Answer position = component_in(ask.at(100, "entity", {{"entity", "1"}, {"client", aurora}}), "mayfly.Position");
  const std::string map = ask.inspection.answer("map", {{"tick", "100"}, {"client", aurora}}).body;
  double x = 0;
  std::memcpy(&x, &map.at(map.find('\n') + 1 + 8 * ask.at(100, "map")["count"].number()), sizeof(x));
  EXPECT_EQ(x, std::stod(position["value"]["x"].text()));
  EXPECT_LT(x, 1.5) << "the server has 2";

  const Answer history = ask.history(100, "1", "sample.Gauge", R"(["level"])", aurora);
  EXPECT_EQ(history["points"][0]["text"].text(), "") << "she had not joined";
  std::map<std::uint64_t, std::string> plotted;
  for (const Answer& point : history["points"].items()) plotted[point["tick"].number()] = point["text"].text();
  for (const auto& [tick, level] : sample.levels)
    ASSERT_EQ(std::stof(std::prev(plotted.upper_bound(tick))->second), level) << "tick " << tick;
}

TEST_F(InspectedSample, TheFeedHasOnlyWhatTheChosenClientWasSentOrDid) {
  const auto types_at = [&](std::uint64_t tick, const char* client) {
    return column(ask.at(tick, "feed", {{"client", client}}), "type");
  };
  EXPECT_THAT(types_at(160, other), Contains("sample.Rang"));
  EXPECT_THAT(types_at(160, other), Contains("sample.Gauge"));
  EXPECT_THAT(types_at(160, other), Not(Contains("sample.Steer")));
  EXPECT_THAT(types_at(160, aurora), Not(Contains("sample.Rang")));
  EXPECT_THAT(types_at(160, aurora), Not(Contains("sample.Gauge")));
  EXPECT_THAT(types_at(160, aurora), Contains("sample.Steer"));
  EXPECT_THAT(types_at(test::Sample::failed_tick, other), Contains("sample.Commands.Say"));
  EXPECT_THAT(types_at(test::Sample::failed_tick, aurora), Not(Contains("sample.Commands.Say")));
  EXPECT_THAT(types_at(10, aurora), ElementsAre());
}

TEST_F(InspectedSample, ARowOpensWithItsRequestAndItsResponse) {
  const Answer row = ask.at(test::Sample::failed_tick, "feed")["rows"][0];
  const Answer response = ask.at(test::Sample::failed_tick, "item", {{"key", row["key"].text()}});
  EXPECT_THAT(response["item"]["text"].text(), HasSubstr("END OF MESSAGE"));
  EXPECT_THAT(response["counterpart"]["value"]["text"].text(), HasSubstr("END OF SPEECH"));

  const std::uint64_t asked = row["pairedTick"].number();
  const Answer request = ask.at(asked, "item", {{"key", response["counterpart"]["key"].text()}});
  EXPECT_EQ(request["item"]["value"].json(), response["counterpart"]["value"].json());
  EXPECT_EQ(request["counterpart"]["text"].text(), response["item"]["text"].text());
  EXPECT_EQ(ask.at(asked, "item", {{"key", row["key"].text()}}).json(), "{}");
}

TEST_F(InspectedSample, AHistoryKeepsEveryDigitOfALargeInteger) {
  ask.history(1, "1", "sample.Gauge", R"(["serial"])");
  const Answer points = ask(
      "history", {{"entity", "1"}, {"component", "sample.Gauge"}, {"path", R"(["serial"])"}, {"parts", "3"}})["points"];
  EXPECT_EQ(points[1]["low"].text(), "9223372036854775909");
  EXPECT_EQ(points[1]["high"].text(), "9223372036854776008");
  EXPECT_EQ(points[1]["number"].text(), "9223372036854776008");
}

TEST_F(InspectedSample, AHistoryHasTheValueOfTheTickOfRemoval) {
  for (const std::uint64_t start : {1, 199, 200, 201, 300}) {
    Asker afresh("sample.mayfly");
    const std::vector<Answer> points = afresh.history(start, "2", "sample.Gauge", R"(["armour"])")["points"].items();
    ASSERT_EQ(points.size(), 2U) << start;
    EXPECT_EQ(points[1]["tick"].number(), 200U);
    EXPECT_EQ(points[1]["removed"]["text"].text() + points[1]["low"].text() + points[1]["text"].text(), "00");
  }
  const Answer update = ask.at(200, "feed", {{"entity", "2"}, {"hide", "EntityRemoved"}, {"hide", "ComponentRemoved"}});
  EXPECT_EQ(update["rows"][0]["before"]["armour"].text() + " " + update["rows"][0]["value"]["armour"].text(), "40 0");
}

TEST_F(InspectedSample, ChildrenAreListedUnderTheirParents) {
  EXPECT_THAT(column(ask.at(10, "entities"), "id"), ElementsAre("1", "2", "3", "5", "4"));
  EXPECT_THAT(column(ask.at(10, "entities"), "depth"), ElementsAre("", "", "", "1", "2"));
  EXPECT_THAT(column(ask.at(10, "entities", {{"collapsed", "3"}}), "childCount"), ElementsAre("", "", "1"));
  const Answer crate = ask.at(10, "entity", {{"entity", "5"}});
  EXPECT_EQ(crate["parent"]["type"].text() + crate["children"][0]["type"].text(), "LiftLamp");
}

TEST(InspectedTree, ACycleOrAMissingParentLosesNoEntity) {
  const std::vector<tool::EntitySummary> all{
      {.id = 1, .parent = 2}, {.id = 2, .parent = 1}, {.id = 3, .parent = 3}, {.id = 4, .parent = 9}};
  std::vector<const tool::EntitySummary*> entities;
  entities.reserve(all.size());
  for (const tool::EntitySummary& entity : all) entities.push_back(&entity);
  std::vector<std::uint64_t> ids;
  for (const tool::TreeRow& row : tool::arrange_as_tree(entities, {})) ids.push_back(row.entity->id);
  EXPECT_THAT(ids, ElementsAre(4, 1, 2, 3));
}

TEST_F(InspectedSample, LinksHaveEachClientsRoundTripsAndCorrections) {
  const auto numbers_in = [](const Answer& list) {
    std::vector<double> numbers;
    for (const Answer& number : list.items()) {
      if (!number.text().empty() && number.text() != "0") numbers.push_back(std::stod(number.text()));
    }
    return numbers;
  };
  const Answer series = ask("links")["series"];
  EXPECT_EQ(series[0]["name"].text(), "Аврора");
  ASSERT_EQ(sample.corrections, 3U);
  EXPECT_THAT(numbers_in(series[0]["corrections"]), ElementsAre(1, 1, 1));
  EXPECT_THAT(numbers_in(series[1]["corrections"]), ElementsAre());
  // A peer of the rig reads its link once in a tick.
  EXPECT_NEAR(numbers_in(series[0]["roundTrips"]).back(), 100, 20);
  EXPECT_NEAR(numbers_in(series[1]["roundTrips"]).at(1), 20, 20);
  EXPECT_NEAR(numbers_in(series[1]["roundTrips"]).back(), 220, 20);
  EXPECT_GE(numbers_in(series[0]["roundTrips"]).size(), 8U);

  Asker own("own.mayfly");
  EXPECT_THAT(numbers_in(own("links")["series"][0]["corrections"]), ElementsAre(1, 1, 1));
  EXPECT_NEAR(numbers_in(own("links")["series"][0]["roundTrips"]).back(), 100, 20);
}

TEST(InspectedFormat1, ItSaysWhatTheFileLacks) {
  Asker ask(MAYFLY_TEST_DATA "/captures/version-1/server.mayfly");
  EXPECT_THAT(ask("status")["viewNotice"].text(), HasSubstr("did not record the values that each client was sent"));
  EXPECT_EQ(ask("links")["hasRoundTrips"].text(), "false");
  std::uint64_t entities = 0;
  for (std::uint64_t tick = 1; tick <= 250; ++tick)
    entities += ask.at(tick, "entities", {{"client", "2"}})["total"].number();
  EXPECT_GT(entities, 0U);
}

TEST(InspectedSharedWorld, ACopyIsItsOwnersEvenIfAClientWritesAllOfIt) {
  const test::ScratchFolder folder;
  detail::RoamingGame game;
  game.start(2);
  game.settle();
  detail::WorldRig::Node& near = *game.owner_of(game.scenery.front());
  const EntityId tree = game.scenery.back();
  World& far = game.owner_of(tree)->world();
  Client& client = game.rig.join(near, "watcher");
  game.rig.tick(2);
  for (const auto& [connection, details] : far.query<Connection>())
    far.assign_authority<Position, Metadata>(far.entity_with(tree), connection);
  game.rig.tick(5);
  ASSERT_TRUE(near.server->capture().start("near.mayfly"));
  game.rig.tick(3);

  const auto describe_tree = [&] {
    EXPECT_TRUE(near.server->capture().flush());
    Asker ask("near.mayfly");
    const Answer entity = ask("entity", {{"entity", std::to_string(tree.value)}});
    const bool is_own = entity["server"].text() == "server " + ask("status")["server"].text();
    return entity["writer"].text() + (is_own ? ", own" : ", copy");
  };
  EXPECT_EQ(describe_tree(), "watcher, copy");
  const auto move_to = [&](double x) {
    client.world().write<Position>(client.world().entity_with(tree)).x = x;
    game.rig.tick(20);
  };
  const double far_x = game.value_of<Position>(tree).x;
  move_to(game.value_of<Position>(game.scenery.front()).x);
  ASSERT_TRUE(near.owns(tree));
  EXPECT_EQ(describe_tree(), "watcher, own");
  move_to(far_x);
  ASSERT_FALSE(near.owns(tree));
  EXPECT_EQ(describe_tree(), "watcher, copy");
}

}  // namespace
}  // namespace mayfly
