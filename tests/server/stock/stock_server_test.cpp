#include "stock/stock_server.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "game.mayfly.h"
#include "hosting/dev_mode.h"
#include "hosting/seeding.h"
#include "mayfly/testing.h"
#include "support/scratch_folder.h"

namespace mayfly {
namespace {

using game::Health;
using ::testing::HasSubstr;
using ::testing::StartsWith;

/// The server knows the game only from its .proto file, and the clients are compiled.
class StockServer : public ::testing::Test {
 protected:
  std::string load(const std::string& text) {
    const Result<> loaded = detail::load_world(folder.write("w.json", text), rig.server());
    return loaded ? "" : loaded.error().message;
  }

  World& join(const std::string& payload) {
    Client& client = rig.add_client(game::schema(), {.join_payload = payload});
    EXPECT_TRUE(rig.run_until([&] { return client.synchronized(); }));
    return client.world();
  }

  test::ScratchFolder folder;
  Schema schema = stock::schema_from({{GAME_PROTO}}).value();
  testing::Rig rig{schema, {.authenticate = grant_what_is_asked}};
};

TEST_F(StockServer, ACompiledClientSeesTheWorldFile) {
  ASSERT_EQ(load(R"({"entities": [
      {"components": {"game.Bag": {"items": {"rope": 2}, "person": "Ada"}}},
      {"id": 9007199254740993, "components": {"game.Health": {"current": 5}, "mayfly.Position": {"x": 1.234}}}]})"),
            "");

  const World& world = join("");

  EXPECT_EQ(world.get<Health>(world.entity_with({9007199254740993})).current, 5);
  EXPECT_EQ(world.get<Position>(world.entity_with({9007199254740993})).x, 1.23);
  EXPECT_TRUE(world.get<game::Bag>(world.entity_with({9007199254740994})) ==
              (game::Bag{.items = {{"rope", 2}}, .owner = game::Bag::PersonCase{"Ada"}}));
}

TEST_F(StockServer, TheFilesRulesGiveAWorkerAuthorityAndHideWhatTheySay) {
  ASSERT_EQ(load(R"({"entities": [{"id": 1, "components": {"game.Health": {}, "game.Bag": {}, "mayfly.Access":
      {"components": {"game.Health": {"write": {"any_of": ["worker"]},
                                      "commands": {"game.Heal": {"any_of": ["medic"]}}},
                      "game.Bag": {"read": {"any_of": ["worker"]}}}}}}]})"),
            "");
  World& worker = join("w worker");
  World& player = join("p");
  const Entity entity = worker.entity_with({1});
  ASSERT_TRUE(rig.run_until([&] { return worker.has_authority<Health>(entity); }));

  worker.write<Health>(entity).current = 9;

  EXPECT_TRUE(rig.run_until([&] { return player.get<Health>(player.entity_with({1})).current == 9; }));
  EXPECT_NE(worker.find<game::Bag>(entity), nullptr);
  EXPECT_EQ(player.find<game::Bag>(player.entity_with({1})), nullptr);
}

TEST_F(StockServer, WhatOnlyTheSchemaOrTheServerKnowsIsPlacedInTheFile) {
  EXPECT_EQ(load(R"({"entities": [{"components": {"game.Damaged": {}}}]})"),
            "w.json:1:31: entities[0]: the schema has no component 'game.Damaged', only the event");
  EXPECT_THAT(load(R"({"entities": [{"components": {"mayfly.Access":
                      {"components": {"game.Bag": {"commands": {"game.Heal": {}}}}}}}]})"),
              HasSubstr("mayfly.Access.components[game.Bag].commands[game.Heal]: it is not a command of this"));
  EXPECT_THAT(load(R"({"entities": [{"id": 18446744073709551615}]})"),
              StartsWith("w.json:1:22: entity 18446744073709551615: "));
  EXPECT_EQ(detail::load_world("absent.json", rig.server()).error().message, "absent.json: No such file or directory");
}

// Options are only checked here; nothing listens.
TEST(StockOptions, DevIsRefusedOffLoopback) {
  for (const std::string host : {"127.0.0.1", "127.8.9.1", "[::1]", "localhost"}) {
    ServerOptions options{.url = "tcp://" + host + ":7777"};
    EXPECT_TRUE(detail::trust_everyone(options)) << host;
    EXPECT_TRUE(options.authenticate) << host;
  }
  for (const std::string host : {"0.0.0.0", "[::]", "0", "192.0.2.1", "127.0.0.1.example", "localhost.example"}) {
    ServerOptions options{.url = "tcp://" + host + ":7777"};
    const Result<> trusting = detail::trust_everyone(options);
    ASSERT_FALSE(trusting) << host;
    EXPECT_THAT(trusting.error().message, HasSubstr("is not a loopback address"));
    EXPECT_FALSE(options.authenticate) << host;
  }
}

}  // namespace
}  // namespace mayfly
