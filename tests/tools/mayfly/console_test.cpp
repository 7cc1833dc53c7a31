#include "tool_story.h"

namespace mayfly {
namespace {

using ::testing::EndsWith;
using ::testing::StartsWith;

class Console : public ToolStory {
 protected:
  void open(const Lines& kinds = {"CommandResponses"}, const std::string& payload = "tool worker") {
    start({.client = {.join_payload = payload}, .lines = {.kinds = kinds}}, /*as_console=*/true);
  }

  /// Entity 1, of which the console writes both components.
  EntityId own_an_entity(Bag bag = {}) {
    const EntityId id = spawn(Health{.current = 5, .maximum = 9}, std::move(bag));
    world.assign_authority<Health, Bag>(in(server, id), tools_connection());
    tick(5);
    return id;
  }

  void type(const std::string& text) { console->feed(text + "\n"); }

  void run_to_the_end() {
    console->end_input();
    ASSERT_TRUE(run_until([this] { return watcher->outcome().has_value(); }));
    EXPECT_TRUE(*watcher->outcome());
    rig.tick(2);
  }

  static std::string success(const std::string& command, int request, const std::string& value) {
    return line(0, "CommandResponses", "mayfly.WorldCommands." + command,
                value + R"(, "request": )" + std::to_string(request) + R"(, "status": "Success")");
  }
};

TEST_F(Console, CreatesQueriesAndDeletes) {
  open();
  type(R"({"op": "create", "components": {"game.Health": {"current": 5}, "mayfly.Position": {}}})");
  type(R"({"op": "query", "constraint": {"components": ["game.Health"]}, "components": ["game.Health"]})");
  type(R"({"op": "delete", "entity": 1})");
  type(R"({"op": "query", "count_only": true})");
  run_to_the_end();

  EXPECT_EQ(news(), (Lines{success("CreateEntity", 1, R"({"value": "1"})"),
                           success("QueryEntities", 2,
                                   R"({"count": "1", "entities": {"1": {"components": )"
                                   R"({"game.Health": {"current": 5, "maximum": 0, "shield": 0}}}}})"),
                           success("DeleteEntity", 3, "{}"),
                           success("QueryEntities", 4, R"({"count": "0", "entities": {}})")}));
  EXPECT_FALSE(console->failed());
}

TEST_F(Console, AScriptNeedNotWaitForTheAuthorityThatItAsksFor) {
  const EntityId id = spawn(Health{}, Position{});
  open();
  type(R"({"op": "request", "type": "mayfly.AddComponents", "value": {"entity": {"value": 1}, )"
       R"("added": {"components": {"game.Bag": {"label": "new"}}}}})");
  type(R"({"op": "request", "type": "mayfly.RemoveComponents", "value": {"entity": {"value": 1}, )"
       R"("components": ["mayfly.Position"]}})");
  type(R"({"op": "request", "type": "mayfly.AssignAuthority", "value": {"entity": {"value": 1}, )"
       R"("components": ["game.Health"], "to": "tool"}})");
  type(R"({"op": "update", "entity": 1, "type": "game.Health", "value": {"current": 7}})");
  run_to_the_end();

  EXPECT_THAT(complaints, IsEmpty());
  EXPECT_EQ(read<Bag>(ann, id).label, "new");
  EXPECT_EQ(ann.world().find<Position>(in(ann, id)), nullptr);
  EXPECT_EQ(read<Health>(ann, id).current, 7);
}

TEST_F(Console, AnUpdateReplacesTheFieldsThatItNamesAndNoOthers) {
  open();
  const EntityId id = own_an_entity({.label = "a", .open = true, .slots = {1}, .lock = 3, .owner = Bag::GuildCase{2}});
  const auto update = [&](const std::string& value) {
    type(R"({"op": "update", "entity": 1, "type": "game.Bag", "value": )" + value + "}");
  };
  update(R"({"items": {"x": 1}, "open": false, "lock": null, "person": "Ada"})");
  update(R"({"items": {"y": 2}, "slots": [2, 3], "guild": null})");
  update(R"({"label": "b"})");
  update(R"({"label": "a"})");
  run_to_the_end();

  EXPECT_THAT(complaints, IsEmpty());
  EXPECT_TRUE(read<Bag>(ann, id) ==
              (Bag{.label = "a", .slots = {2, 3}, .items = {{"y", 2}}, .owner = Bag::PersonCase{"Ada"}}));
}

TEST_F(Console, EmitsToAllOrToAnAudience) {
  open();
  own_an_entity();
  const Tape<ReceivedEvents<Damaged>> anns(ann);
  const Tape<ReceivedEvents<Damaged>> bobs(bob);
  type(R"({"op": "emit", "entity": 1, "type": "game.Damaged", "value": {"amount": 1}})");
  type(R"({"op": "emit", "entity": 1, "type": "game.Damaged", "value": {"amount": 2}, "audience": ["identity:bob"]})");
  run_to_the_end();

  EXPECT_TRUE(anns.seen == (std::vector<Damaged>{{1}}));
  EXPECT_TRUE(bobs.seen == (std::vector<Damaged>{{1}, {2}}));
}

TEST_F(Console, AnswersOrFailsARequestOnce) {
  open({"CommandRequests"});
  const EntityId id = own_an_entity();
  const Tape<CommandResponses<Heal>> responses(ann);
  ann.world().request<Heal>(id, {4});
  ann.world().request<Heal>(id, {5});
  const std::string caller = R"(, "caller": {"name": "ann", "attributes": ["identity:ann"]})";
  ASSERT_EQ(news(),
            (Lines{line(1, "CommandRequests", "game.Commands.Heal", R"({"value": 4}, "request": 1)" + caller),
                   line(1, "CommandRequests", "game.Commands.Heal", R"({"value": 5}, "request": 2)" + caller)}));

  type(R"({"op": "answer", "request": 1, "value": {"value": 8}})");
  type(R"({"op": "answer", "request": 2, "error": "no bandages"})");
  type(R"({"op": "answer", "request": 1})");
  run_to_the_end();

  ASSERT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::Success, CommandStatus::ApplicationError));
  EXPECT_EQ(responses.seen[0].response.value, 8);
  EXPECT_EQ(responses.seen[1].message, "no bandages");
  EXPECT_THAT(complaints,
              ElementsAre("line 3, column 29: request: no request of that number is waiting for an answer"));
}

TEST_F(Console, AtTheEndOfInputItWaitsForEveryResponseOrItsTimeout) {
  spawn(Health{});
  const Subscription handler = answer_with_double<Ping>(server);
  open();
  type(R"({"op": "request", "entity": 1, "type": "game.Heal", "timeout_ms": 3000})");
  console->feed(R"({"op": "request", "type": "game.Commands.Ping", "value": {"value": 2}})");
  const TimePoint started = rig.now();
  run_to_the_end();

  EXPECT_GE(rig.now() - started, 3s);
  EXPECT_EQ(
      news(),
      (Lines{line(0, "CommandResponses", "game.Commands.Ping", R"({"value": 4}, "request": 2, "status": "Success")"),
             line(1, "CommandResponses", "game.Commands.Heal",
                  R"(null, "request": 1, "status": "Timeout", "message": "no answer came in time")")}));
  EXPECT_TRUE(console->failed());
}

TEST_F(Console, AFailureIsReportedByLineWithItsTextEscaped) {
  const Subscription handler = server.scene().on<UpdateFrame>([&](const UpdateFrame&) {
    for (const auto& [entity, requests] : world.query<CommandRequests<Ping>>()) requests[0].fail("\x1b[2J\xff");
  });
  server.validate<Health>([](const WriteAttempt<Health>& attempt) { return attempt.after.current < 10; });
  open({"CommandResponses"}, "tool");
  own_an_entity();
  for (const char* text : {R"({"op": "delete", "entity": 1})", R"({"op": "request", "type": "game.Ping"})",
                           R"({"op": "update", "entity": 1, "type": "game.Health", "value": {"current": 10}})"}) {
    type(text);
    tick(5);
  }

  EXPECT_THAT(complaints,
              ElementsAre(StartsWith("line 1: PermissionDenied"), R"(line 2: ApplicationError: \x1b[2J\xff)",
                          "line 3: the server refused the write"));
  EXPECT_THAT(lines.back(), EndsWith(R"("message": "\u001b[2J\ufffd"})"));
  EXPECT_TRUE(console->failed());
}

TEST_F(Console, ABadLineNamesItsPlaceFieldAndCauseAndChangesNothing) {
  open();
  own_an_entity();
  spawn(Health{});
  const std::vector<std::pair<std::string, std::string>> cases{
      {"create", "1: not valid JSON: invalid literal"},
      {R"({"op": "delete", "entity": 1} x)", "31: not valid JSON: invalid literal; expected end of input"},
      {"[]", "1: expected an object"},
      {"{}", "1: op: the key is missing"},
      {R"({"op": "kill"})", "8: op: expected create, update, emit, request, answer, query or delete"},
      {R"({"op": "delete", "entity": 1, "entity": 2})", "31: entity: the key appears twice"},
      {R"({"op": "delete", "entity": 1, "force": true})", "31: force: no such key"},
      {R"({"op": "delete", "entity": 1.5})", "28: entity: expected a whole number"},
      {R"({"op": "create", "components": {"game.Bag": {}, "game.Health": {"hp": 1}}})",
       "65: game.Health.hp: no such field"},
      {R"({"op": "create", "components": {}, "tied_to": 5})", "47: tied_to: expected a string"},
      {R"({"op": "update", "entity": 1, "type": "game.Health", "value": {"current": 1, "maximum": "x"}})",
       "89: value.maximum: expected a whole number"},
      {R"({"op": "update", "entity": 1, "type": "game.Damaged", "value": {}})",
       "39: type: the schema has no component"},
      {R"({"op": "update", "entity": 2, "type": "game.Health", "value": {}})",
       "28: entity: this console has no authority over game.Health of entity 2"},
      {R"({"op": "emit", "entity": 3, "type": "game.Damaged"})", "26: entity: this console does not see entity 3"},
      {R"({"op": "emit", "entity": 1, "type": "game.Damaged", "audience": []})", "65: audience: expected at least one"},
      {R"({"op": "request", "type": "game.Heal"})", "1: entity: the key is missing"},
      {R"({"op": "request", "type": "game.Ping", "entity": 1})", "50: entity: the server answers this command"},
      {R"({"op": "query", "constraint": {"sphere": {"radius": []}}})",
       "53: constraint.sphere.radius: expected a number"}};
  const std::uint64_t before = world.checksum();
  for (const auto& [text, message] : cases) type(text);
  type(R"({"op": "query", "count_only": true})");
  run_to_the_end();

  ASSERT_EQ(complaints.size(), cases.size());
  for (std::size_t index = 0; index < cases.size(); ++index) {
    EXPECT_THAT(complaints[index], StartsWith("line " + std::to_string(index + 1) + ", column " + cases[index].second));
  }
  EXPECT_EQ(world.checksum(), before);
  EXPECT_THAT(news(), ElementsAre(HasSubstr(R"("count": "2")")));
  EXPECT_TRUE(console->failed());
}

TEST_F(Console, InputMayComeInAnyPiecesAndAsWindowsSavesIt) {
  open();
  for (const char byte : std::string("\xEF\xBB\xBF{\"op\": \"query\"}\r\n\r\n{\"op\": \"query\"}\r\n")) {
    console->feed({&byte, 1});
    tick();
  }
  run_to_the_end();

  const std::string nothing = R"({"count": "0", "entities": {}})";
  EXPECT_EQ(news(), (Lines{success("QueryEntities", 1, nothing), success("QueryEntities", 3, nothing)}));
}

TEST_F(Console, ALongScriptDoesNotOverloadTheServer) {
  const Subscription handler = answer_with_double<Ping>(server);
  open({"Connected"});
  for (int count = 0; count < 3000; ++count) type(R"({"op": "request", "type": "game.Ping"})");
  run_to_the_end();

  EXPECT_THAT(complaints, IsEmpty());
}

TEST_F(Console, KeepsAuthorityWhileIdleAndAcknowledgesAHandover) {
  open({"AuthorityChanges"});
  const EntityId id = own_an_entity();
  news();
  tick(200);
  ASSERT_THAT(lines, IsEmpty());

  assign<Health>(id, ann);

  EXPECT_EQ(news(), (Lines{line(1, "AuthorityChanges", "game.Health", R"("LossImminent")"),
                           line(1, "AuthorityChanges", "game.Health", R"("NotAuthoritative")")}));
  EXPECT_TRUE(ann.world().has_authority<Health>(in(ann, id)));
}

TEST_F(Console, WhatTheConnectionsEndCutsOffIsAFailure) {
  open();
  type(R"({"op": "request", "type": "game.Ping"})");
  tick(3);
  server.close();

  EXPECT_THAT(news(), ElementsAre(HasSubstr(R"("status": "Disconnected")")));
  EXPECT_THAT(complaints, ElementsAre("line 1: the connection ended before the outcome was known"));
  EXPECT_TRUE(console->failed());
}

}  // namespace
}  // namespace mayfly
