#include "tool_story.h"

namespace mayfly {
namespace {

using Watch = ToolStory;
using ::testing::StartsWith;

TEST_F(Watch, PrintsTheWorldOnJoining) {
  spawn(Health{.current = 5, .shield = 0.354F});
  start({.client = {.join_payload = "tool red"}});

  ASSERT_FALSE(lines.empty());
  EXPECT_THAT(lines.front(), StartsWith(R"({"tick": )" + std::to_string(server.server_tick()) + ", "));
  EXPECT_EQ(news(), (Lines{line(0, "Connected", "", R"({"name": "tool", "attributes": ["red", "identity:tool"]})"),
                           line(1, "EntityAdded", "", "null"),
                           line(1, "ComponentAdded", "game.Health", R"({"current": 5, "maximum": 0, "shield": 0.35})"),
                           line(0, "Synchronized", "", "null")}));
}

TEST_F(Watch, AnUpdateHoldsOnlyTheFieldsThatChangedAlsoToTheirDefaults) {
  const EntityId id =
      spawn(Bag{.label = "a", .open = true, .slots = {1}, .items = {{"x", 1}}, .lock = 1}, game::Partner{{7}});
  start({.lines = {.kinds = {"ReceivedUpdates"}}});
  const auto update = [&](const char* value) { return Lines{line(1, "ReceivedUpdates", "game.Bag", value)}; };

  write<Bag>(server, id).lock = 0;
  write<Bag>(server, id).owner = Bag::GuildCase{0};
  EXPECT_EQ(news(), update(R"({"lock": 0, "guild": 0})"));

  write<Bag>(server, id).items["y"] = 2;
  EXPECT_EQ(news(), update(R"({"items": {"x": 1, "y": 2}})"));

  write<Bag>(server, id) = {};
  EXPECT_EQ(news(), update(R"({"label": "", "open": false, "slots": [], "items": {}, "lock": null, )"
                           R"("person": null, "guild": null})"));

  write<game::Partner>(server, id) = {};
  EXPECT_EQ(news(), Lines{line(1, "ReceivedUpdates", "game.Partner", R"({"entity": {"value": "0"}})")});
}

TEST_F(Watch, ARemovalFollowsTheLastEventsAndGivesItsReason) {
  const EntityId deleted = spawn(Health{.current = 1});
  const EntityId hidden = spawn(Access{});
  start({});
  news();

  world.emit(in(server, deleted), Damaged{3});
  world.destroy(in(server, deleted));
  EXPECT_EQ(news(), (Lines{line(1, "ReceivedEvents", "game.Damaged", R"({"amount": 3})"),
                           line(1, "ComponentRemoved", "game.Health", R"({"current": 1, "maximum": 0, "shield": 0})"),
                           line(1, "EntityRemoved", "", R"({"reason": "Deleted"})")}));

  write<Access>(server, hidden).read.any_of = {"nobody"};
  EXPECT_EQ(news(), Lines{line(2, "EntityRemoved", "", R"({"reason": "OutOfView"})")});
}

TEST_F(Watch, ALineMustPassEveryFilter) {
  for (int count = 0; count < 3; ++count) spawn(Health{}, game::Partner{});
  start({.lines = {.entities = {1, 3}, .types = {"game.Partner", "game.Heal"}, .kinds = {"ComponentAdded"}}});

  const std::string value = R"({"entity": {"value": "0"}})";
  EXPECT_EQ(news(), (Lines{line(1, "ComponentAdded", "game.Partner", value),
                           line(3, "ComponentAdded", "game.Partner", value)}));
}

TEST_F(Watch, ATypeThatTheSchemaLacksIsAnErrorAndNotSilence) {
  start({.lines = {.types = {"Health"}}});

  ASSERT_TRUE(watcher->outcome());
  EXPECT_EQ(watcher->outcome()->error().message,
            "--type: the schema has no component, event or command 'Health'; did you mean game.Health?");
  EXPECT_THAT(lines, IsEmpty());
}

TEST_F(Watch, AnotherPeersTextCannotDriveATerminal) {
  spawn(Metadata{.name = "\x1b[2J\n\x7f\u009b\u202e"});
  start({.lines = {.types = {"mayfly.Metadata"}}});

  EXPECT_EQ(news(), Lines{line(1, "ComponentAdded", "mayfly.Metadata",
                               R"({"type": "", "name": "\u001b[2J\n\u007f\u009b\u202e"})")});
}

TEST_F(Watch, TicksCountsTheServersTicksInABusyWorld) {
  const EntityId id = spawn(Health{});
  const Subscription busy =
      server.scene().on<UpdateFrame>([&](const UpdateFrame&) { ++write<Health>(server, id).current; });
  start({.ticks = 5, .lines = {.kinds = {"ReceivedUpdates"}}});

  ASSERT_TRUE(run_until([&] { return watcher->outcome().has_value(); }));

  EXPECT_TRUE(*watcher->outcome());
  EXPECT_EQ(lines.size(), 4U);
}

TEST_F(Watch, TicksPassInAnIdleWorldToo) {
  start({.ticks = 50, .lines = {.kinds = {"Disconnected"}}});
  tick(48);
  EXPECT_FALSE(watcher->outcome());

  tick(4);

  ASSERT_TRUE(watcher->outcome());
  EXPECT_EQ(news(), Lines{line(0, "Disconnected", "", R"({"reason": "ClientLeft", "message": "the client left"})")});
}

TEST_F(Watch, AServerThatShutsDownIsASuccessAndASilentOneIsNot) {
  start({.lines = {.kinds = {"Disconnected"}}});
  // Time passes for another machine, so the server sends no heartbeats.
  detail::add_machine(rig)->poll_until(rig.now() + 11s);
  watcher->step();
  ASSERT_TRUE(watcher->outcome());
  EXPECT_THAT(watcher->outcome()->error().message, StartsWith("lost the connection to " + server.url()));
  EXPECT_THAT(news(), ElementsAre(HasSubstr("TimedOut")));

  start({.lines = {.kinds = {"Disconnected"}}});
  server.close();
  EXPECT_THAT(news(), ElementsAre(HasSubstr("ServerShutDown")));
  ASSERT_TRUE(watcher->outcome());
  EXPECT_TRUE(*watcher->outcome());
}

TEST_F(Watch, AnAttributeThatIsNotGrantedIsPointedOut) {
  start({.client = {.join_payload = "tool red"}, .attributes = {"red", "worker"}});

  EXPECT_THAT(complaints, ElementsAre(StartsWith("the server did not grant 'worker'")));
}

TEST(ClientReplica, RefusesATickThatDoesNotFitWhatCameBefore) {
  const auto accepts = [](const std::function<void(wire::Tick&)>& edit) {
    detail::PendingRequests requests;
    detail::ClientReplica replica(detail::SchemaAccess::model(game::schema()), requests);
    wire::Tick tick;
    tick.set_number(1);
    edit(tick);
    return replica.apply(tick.SerializeAsString(), nullptr).has_value();
  };

  EXPECT_TRUE(accepts([](wire::Tick& tick) { tick.add_responses()->set_id(1); }));
  EXPECT_FALSE(accepts([](wire::Tick& tick) { tick.set_number(0); }));
  EXPECT_FALSE(accepts([](wire::Tick& tick) { tick.add_deleted_entities(1); }));
  EXPECT_FALSE(accepts([](wire::Tick& tick) { tick.add_authority_changes()->set_entity(1); }));
  EXPECT_FALSE(accepts([](wire::Tick& tick) { tick.add_events()->set_event(9); }));
  EXPECT_FALSE(accepts([](wire::Tick& tick) { tick.add_requests()->set_command(9); }));
  EXPECT_FALSE(accepts([](wire::Tick& tick) { tick.add_responses()->set_status(99); }));
}

}  // namespace
}  // namespace mayfly
