#include "mayfly/rerun.h"

#include <stdexcept>
#include "capture/viewer.h"
#include "grown_game.mayfly.h"
#include "next_game.mayfly.h"

namespace mayfly {
namespace {

/// The server's code, with a knob for each way in which it might be changed.
struct Clinic {
  int strength = 1;
  int reply = 0;
  int pain = 0;
  int limit = 100;
  bool hands_over = true;
  int fee = 5;
  const char* rank = "cured";
  bool is_discreet = false;
  bool throws = false;

  void operator()(Server& server, const std::map<std::string, std::string>& settings) const {
    World& world = server.world();
    const Entity patient = world.spawn(Health{.maximum = std::stoi(settings.at("maximum"))}, game::Exact{});
    server.validate<game::Exact>([limit = limit](const auto& attempt) { return attempt.after.large <= limit; });
    server.scene().on<UpdateFrame>(patient, [*this, &server, &world, patient](const UpdateFrame&) {
      for (const auto& [connection, joined] : world.query<Connected>()) {
        if (hands_over) world.assign_authority<game::Exact>(patient, connection);
        server.set_attributes(connection, {rank});
      }
      for (const auto& request : items<CommandRequests<Heal>>(world, patient)) {
        world.write<Health>(patient).current += request.payload.value * strength;
        if (throws) throw std::runtime_error("the clinic is on fire");
        world.emit(patient, Damaged{pain}, is_discreet ? EmitOptions{.audience = {"doctor"}} : EmitOptions{});
        if (fee != 0) world.request<Ping>({fee});
        request.respond({reply});
      }
    });
  }
};

class Rerun : public ::testing::Test {
 protected:
  Rerun() {
    const std::map<std::string, std::string> settings{{"maximum", "50"}};
    Rig rig(game::schema(), {.capture = {.file = "server.mayfly", .settings = settings}});
    Clinic{}(rig.server(), settings);
    Client& client = rig.join({.capture = {.file = "client.mayfly"}});
    rig.tick(20 - static_cast<int>(rig.server().server_tick()));
    const Entity patient = client.world().entity_with({1});
    Rig::frame(client, [&](World& world) { world.request<Heal>(patient, {3}); });
    rig.tick(10);
    Rig::frame(client, [&](World& world) { world.write<game::Exact>(patient).large = 60; });
    rig.tick(10);
    rig.server().close();
    rig.tick();
  }

  static std::string outcome(const Clinic& clinic, const std::string& file = "server.mayfly") {
    const Result<testing::RerunReport> report = testing::rerun(file, game::schema(), clinic);
    if (!report) return report.error().message;
    return report->divergence ? to_string(*report->divergence) : std::to_string(report->ticks) + " ticks";
  }

  test::ScratchFolder folder;
};

TEST_F(Rerun, TheSameCodeRunsToTheEndThroughClosing) { EXPECT_EQ(outcome({}), "42 ticks"); }

TEST_F(Rerun, EachKindOfChangeIsPinnedToItsFirstTick) {
  EXPECT_EQ(outcome({.strength = 2}), "tick 21, entity 1, game.Health, current: 3 against 6");
  EXPECT_EQ(outcome({.pain = 4}), "tick 21, entity 1, game.Damaged, amount: 0 against 4");
  EXPECT_EQ(outcome({.reply = 9}), "tick 21, entity 1, game.Commands.Heal, value: 0 against 9");
  EXPECT_EQ(outcome({.limit = 50}), "tick 31, entity 1, game.Exact, large: 60 against 0");
  EXPECT_THAT(outcome({.hands_over = false}), HasSubstr("entity 1, game.Exact, (writer): client-1 against server"));
}

TEST_F(Rerun, SoAreRequestsAudiencesAndAttributes) {
  EXPECT_THAT(outcome({.fee = 6}), HasSubstr("game.Commands.Ping, (request).value: 5 against 6"));
  EXPECT_THAT(outcome({.fee = 0}), HasSubstr("game.Commands.Ping, (request): present against absent"));
  EXPECT_EQ(outcome({.is_discreet = true}),
            "tick 21, entity 1, game.Damaged, (audience): sent to client-1 against kept from client-1");
  EXPECT_THAT(
      outcome({.rank = "ill"}),
      HasSubstr(
          "(attributes): client-1 with [cured, identity:client-1] against client-1 with [ill, identity:client-1]"));
}

TEST_F(Rerun, WhatASystemThrowsReachesTheCaller) { EXPECT_THROW(outcome({.throws = true}), std::runtime_error); }

TEST_F(Rerun, OnlyAServersCaptureFromStartUpIsTaken) {
  EXPECT_THAT(outcome({}, "client.mayfly"), HasSubstr("is a client's capture"));
  Transcript said;
  tool::cut({.file = "server.mayfly", .from = 5}, "late.mayfly", said);
  EXPECT_THAT(outcome({}, "late.mayfly"), HasSubstr("starts at tick 5, and a re-run needs a capture from start-up"));
  tool::cut({.file = "server.mayfly", .to = 25}, "early.mayfly", said);
  EXPECT_EQ(outcome({}, "early.mayfly"), "25 ticks");
}

TEST_F(Rerun, WritesReachTheSameFieldsOfALaterSchema) {
  const auto give_to_newcomer = []<class T>(Server& server, T value) {
    server.scene().on<UpdateFrame>(server.world().connection(), [&world = server.world(), value](const UpdateFrame&) {
      for (const auto& [connection, joined] : world.query<Connected>())
        world.assign_authority<T>(world.spawn(value), connection);
    });
  };
  {
    Rig rig(game::schema(), {.capture = {.file = "old.mayfly"}});
    give_to_newcomer(rig.server(), Health{});
    Client& client = rig.join();
    client.world().write<Health>(client.world().entity_with({1})) = {.current = 4, .maximum = 5};
    rig.tick(5);
  }
  const auto grown = testing::rerun("old.mayfly", grown_game::schema(), [&](Server& server, const auto&) {
    give_to_newcomer(server, grown_game::Health{});
  });
  ASSERT_TRUE(grown) << grown.error().message;
  EXPECT_FALSE(grown->divergence) << to_string(*grown->divergence);
  EXPECT_GE(grown->ticks, 7U);

  const auto report = testing::rerun("old.mayfly", next_game::schema(), [&](Server& server, const auto&) {
    give_to_newcomer(server, next_game::Vitality{});
  });
  ASSERT_FALSE(report);
  EXPECT_THAT(report.error().message, HasSubstr("has another precision than in the capture"));
}

}  // namespace
}  // namespace mayfly
