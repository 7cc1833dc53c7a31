#include <memory>
#include <random>

#include "inspector/live_capture.h"
#include "support/scratch_folder.h"
#include "support/story.h"
#include "tools/inspector/asker.h"

namespace mayfly {
namespace {

using ::testing::Optional;

class InspectedServer : public Story {
 protected:
  InspectedServer() : Story({.limits = {.max_queued_bytes = 100'000}}) {}

  tool::LiveCapture& connect(const std::string& payload = "eye inspector", std::uint64_t max_bytes = UINT64_MAX) {
    inspectors.push_back(std::make_unique<tool::LiveCapture>(
        detail::add_machine(rig), ClientOptions{.url = server.url(), .join_payload = payload}, max_bytes));
    tick(8);
    return *inspectors.back();
  }

  void tick(int count) {
    for (; count > 0; --count) {
      rig.tick();
      // The writer's thread is not on virtual time.
      EXPECT_TRUE(server.capture().flush());
      for (const auto& inspector : inspectors) inspector->step();
    }
  }

  test::ScratchFolder folder;
  std::vector<std::unique_ptr<tool::LiveCapture>> inspectors;
};

TEST_F(InspectedServer, ItSeesEverythingAndTheGameNeverHearsOfIt) {
  const EntityId secret = spawn(Health{7}, Access{.read = {.any_of = {"nobody"}}});
  give<Health>(spawn(Health{1}), ann);
  const Tape<Connected> connections(server);
  Asker ask(connect().open());
  write<Health>(server, secret).current = 8;
  const std::uint64_t changed_at = server.server_tick() + 1;
  tick(4);
  ask.catch_up();

  const Answer health = ask.at(changed_at, "entity", {{"entity", "1"}})["components"][0];
  EXPECT_EQ(health["before"]["current"].number(), 7U);
  EXPECT_EQ(health["value"]["current"].number(), 8U);
  EXPECT_EQ(ask("entities")["rows"][1]["writer"].text(), "ann");
  EXPECT_EQ(ask("map")["clients"].json(), R"([{"number": 1, "name": "ann"}, {"number": 2, "name": "bob"}])");
  EXPECT_EQ(ask("status")["growing"].text(), "true");
  EXPECT_THAT(connections.seen, IsEmpty());
  EXPECT_FALSE(server.capture().running());
}

TEST_F(InspectedServer, OnlyTheAttributeLetsItIn) {
  const tool::LiveCapture& worker = connect("eye worker");
  EXPECT_THAT(worker.end(), Optional(HasSubstr("takes the attribute 'inspector'")));
  EXPECT_FALSE(worker.has_begun());
}

TEST_F(InspectedServer, ItGetsTheLastTickAndTheReason) {
  const EntityId id = spawn(Health{1});
  tool::LiveCapture& live = connect();
  Asker ask(live.open());
  write<Health>(server, id).current = 2;
  server.close();
  tick(4);
  ask.catch_up();
  EXPECT_THAT(live.end(), Optional(HasSubstr("has gone: the server shut down")));
  EXPECT_EQ(ask("entity", {{"entity", "1"}})["components"][0]["value"]["current"].number(), 2U);
}

TEST_F(InspectedServer, InspectorsAndFilesComeAndGoIndependently) {
  const EntityId id = spawn(Health{1});
  connect();
  ASSERT_TRUE(server.capture().start("between.mayfly"));
  Asker second(connect().open());
  inspectors.erase(inspectors.begin());
  write<Health>(server, id).current = 2;
  tick(4);
  ASSERT_TRUE(server.capture().stop());
  write<Health>(server, id).current = 3;
  tick(4);
  second.catch_up();
  const auto health_in = [](Asker& ask) {
    return ask("entity", {{"entity", "1"}})["components"][0]["value"]["current"].number();
  };
  Asker file("between.mayfly");
  EXPECT_EQ(health_in(file), 2U);
  EXPECT_EQ(health_in(second), 3U);

  inspectors.clear();
  tick(4);
  write<Health>(server, id).current = 4;
  Asker third(connect().open());
  EXPECT_EQ(health_in(third), 4U);
  expect_all_in_step();
}

TEST_F(InspectedServer, TheNinthIsTurnedAway) {
  for (int count = 0; count < 8; ++count) ASSERT_TRUE(connect().has_begun());
  EXPECT_THAT(connect().end(), Optional(HasSubstr("8 inspectors already")));
}

TEST_F(InspectedServer, OneThatDoesNotReadIsDropped) {
  const EntityId id = spawn(Bag{});
  inspectors.push_back(std::make_unique<tool::LiveCapture>(
      detail::add_machine(rig),
      ClientOptions{.url = server.url(), .join_payload = "eye inspector", .max_unread_bytes = 1000}));
  tick(8);
  std::mt19937 noise(1);
  for (int count = 0; count < 300 && log.text().find("stopped inspecting") == std::string::npos; ++count) {
    write<Bag>(server, id).slots.resize(5000);
    std::ranges::generate(write<Bag>(server, id).slots, std::ref(noise));
    rig.tick();
    ASSERT_TRUE(server.capture().flush());
  }
  EXPECT_THAT(log.text(), HasSubstr("eye has stopped inspecting: the inspector reads too slowly"));
  rig.tick(2);
  expect_all_in_step();
}

TEST_F(InspectedServer, ItKeepsNoMoreThanItsLimit) {
  const tool::LiveCapture& live = connect("eye inspector", 20'000);
  ASSERT_TRUE(live.has_begun());
  Asker ask(live.open());
  tick(500);
  EXPECT_THAT(live.end(), Optional(HasSubstr("keeps at most 20000 bytes")));
  ask.catch_up();
  EXPECT_GT(ask("status")["last"].number(), 20U);
}

}  // namespace
}  // namespace mayfly
