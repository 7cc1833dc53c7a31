// Authority, commands and atomic groups.

#include "conformance/recorder/story.h"

namespace mayfly::conformance {
namespace {

std::string health_line(int current, int maximum = 0) {
  return write_line("1", "game.Health", Health{current, maximum});
}

TEST_F(Record, Rule15_AWriterSeesWhatItWrites) {
  const Entity far = world.spawn(Health{}, Position{.x = 100});
  start("An entity that is out of view arrives with the authority over it.");
  server.set_interest(ann, {});
  tick();
  give<Health>(far, ann);
}

TEST_F(Record, Rule16_AHandoverFollowsTheFramesWritesAndAnswers) {
  const Entity entity = world.spawn(Health{});
  start("Told that a loss is imminent, the client still writes and answers. It releases at the end of that frame.");
  give<Health>(entity, ann);
  world.request<Heal>(entity, {4});
  server_ticks();
  world.assign_authority<Health>(entity, world.connection());
  tick({health_line(4), respond_line(4, 4), damage_line("1", 1)});
  ticks(2);
}

TEST_F(Record, Rule16_AHandoverCanBeDelayedUntilItsTimeRunsOut) {
  const Entity entity = world.spawn(Health{});
  start("The client delays one handover and releases it. It delays the next until the server ends it.");
  for (const bool releases : {true, false}) {
    give<Health>(entity, ann);
    world.assign_authority<Health>(entity, world.connection());
    tick({"delay 1 game.Health"});
    tick({health_line(releases ? 1 : 2)});
    releases ? tick({"release 1 game.Health"}) : server_ticks(12);
    tick();
  }
}

TEST_F(Record, Rule17_AGainAndALossInOneFrameAreInOrder) {
  const Entity entity = world.spawn(Health{});
  start("Authority comes and goes between two frames, so the client cannot write, and releases nothing.");
  world.assign_authority<Health>(entity, ann);
  server_ticks(2);
  world.assign_authority<Health>(entity, world.connection());
  server_ticks(14);
  frame({health_line(1)});
}

TEST_F(Record, Rule18_WithoutAuthorityACallIsRefused) {
  const Entity entity = world.spawn(Health{}, Bag{});
  start("A write and an event are refused and send nothing, also with authority over another component.");
  give<Bag>(entity, ann);
  tick({health_line(1), damage_line("1", 1)});
  tick();
}

TEST_F(Record, Rule19_AWriterGetsNoEcho) {
  const Entity entity = world.spawn(Health{});
  start("The server's blocks have the client's own writes, which give no update. Only the second event comes back.");
  give<Health>(entity, ann);
  tick({health_line(1), damage_line("1", 1), damage_line("1", 2, "echo all")});
  for (const int current : {2, 3}) tick({health_line(current)});
  tick();
  give<Health>(entity, world.connection());
  ++world.write<Health>(entity).current;
  tick();
}

TEST_F(Record, Rule20_ARefusedWriteIsUndone) {
  const Entity entity = world.spawn(Health{1, 1}, Bag{.label = "sack", .items = {{"wax", 1}}});
  server.validate<Health>([](const auto& attempt) { return attempt.after.current != 13; });
  server.validate<Bag>([](const auto& attempt) { return !attempt.after.items.contains("gold"); });
  start("Refused fields return to the server's values, as an update. A later write that was accepted stays.");
  give<Health, Bag>(entity, ann);
  tick({health_line(13, 2), write_line("1", "game.Bag", Bag{.label = "chest", .items = {{"gold", 9}}})});
  ticks(2);
  frame({health_line(13, 5)});
  frame({health_line(14, 5)});
  ticks(2);
}

TEST_F(Record, Rule20_AWriteFromAnEarlierGrantIsRefused) {
  const Entity entity = world.spawn(Health{1});
  start("A write is held up until authority has gone and come back. The client ends with the server's value.");
  give<Health>(entity, ann);
  recorder.holds_output = true;
  tick({health_line(2)});
  world.assign_authority<Health>(entity, world.connection());
  server_ticks(14);
  give<Health>(entity, ann);
  recorder.holds_output = false;
  ticks(3);
}

TEST_F(Record, Rule21_AnEarlierValueCanBeWrittenAgain) {
  const Entity entity = world.spawn(Health{});
  start("The client writes 5, the server 9, and the client's next 5 is sent.");
  give<Health>(entity, ann);
  tick({health_line(5)});
  give<Health>(entity, world.connection());
  world.write<Health>(entity).current = 9;
  give<Health>(entity, ann);
  tick({health_line(5)});
  tick();
}

TEST_F(Record, Rule22_ALeavingClientsEntitiesGo) {
  const Entity tied = world.spawn(Health{});
  const Entity saved = world.spawn(Health{}, Persistent{"bob"});
  const Entity own = world.spawn(Health{});
  Client& bob = rig.join({.join_payload = "bob"});
  for (const Entity entity : {tied, saved}) world.tie(entity, rig.connection_of(bob));
  start("Another player's entities are deleted and unloaded. The client sends its last write, and loses everything.");
  give<Health>(own, ann);
  rig.remove_client(bob);
  ticks(2);
  tick({write_line("3", "game.Health", Health{1}), "disconnect"});
  ticks(2);
}

TEST_F(Record, Rule22_AWorkerShowsThatItIsStepping) {
  begin("A worker pulses while it steps, and not otherwise. It does not reconnect.");
  join("sim worker");
  for (int count = 0; count < 2; ++count) {
    server_ticks(15);
    frame();
  }
  recorder.cut();
  tick();
}

TEST_F(Record, Rule23_EveryRequestGetsOneResponse) {
  answer_requests();
  world.spawn(Health{}, Access{.components = {{1001, {.commands = {{1, Rule{.any_of = {"medic"}}}}}}}});
  start("Success, ApplicationError, NotFound, PermissionDenied and Timeout, and then Disconnected.");
  tick({ping_line(21), ping_line(-1), heal_line(77, 1), heal_line(1, 1), ping_line(ignored, 70)});
  ticks(6);
  tick({ping_line(ignored)});
  server.kick(ann, "enough");
  tick();
  tick({ping_line(1)});
  tick();
}

TEST_F(Record, Rule23_ALateResponseIsDropped) {
  answer_requests();
  start("The response is held up until the request has timed out.");
  recorder.holds_input = true;
  tick({ping_line(1, 50)});
  ticks(3);
  recorder.holds_input = false;
  ticks(2);
}

TEST_F(Record, Rule23_AHandlerAnswersOnce) {
  const Entity entity = world.spawn(Health{});
  start("The client answers at once, in a later frame and with a failure. Only the first answer counts.");
  give<Health>(entity, ann);
  for (const int amount : {1, 2, 3}) world.request<Heal>(entity, {amount});
  tick({respond_line(1, 10), respond_line(1, 11), "fail 3 " + to_word("full")});
  tick({respond_line(2, 20)});
  tick();
}

TEST_F(Record, Rule23_ARequestToAWriterThatLosesAuthority) {
  const Entity entity = world.spawn(Health{});
  Client& bob = rig.join({.join_payload = "bob"});
  world.assign_authority<Health>(entity, rig.connection_of(bob));
  start("The handler has not answered when it hands over, so the response is AuthorityLost.");
  tick({heal_line(1, 5)});
  tick();
  give<Health>(entity, world.connection());
}

TEST_F(Record, Rule24_AResponseComesWithItsChanges) {
  answer_requests();
  world.spawn(Health{1}, Position{});
  start("Under a rate cap, the change arrives in the response's frame.");
  server.set_interest(ann, {{.max_rate = 0.5}});
  for (const int amount : {2, 3}) tick({heal_line(1, amount)});
  tick();
}

TEST_F(Record, Rule25_ACommandNeedsAccessAndNotInterest) {
  answer_requests();
  world.spawn(Health{}, Access{.read = Rule{.any_of = {"admin"}}});
  world.spawn(Health{});
  start("A request to a hidden entity is NotFound. One to an entity that is out of view succeeds.");
  server.set_interest(ann, {});
  tick({heal_line(1, 5), heal_line(2, 6)});
  tick();
}

TEST_F(Record, Rule36_AGroupIsSentWholeOrNotAtAll) {
  answer_requests();
  const Entity entity = world.spawn(Health{}, Bag{});
  server.validate<Health>([](const auto& attempt) { return attempt.after.current != 13; });
  start("One group is undone by the game, one is accepted, and one is refused by the server.");
  give<Health, Bag>(entity, ann);
  world.request<Heal>(entity, {7});
  const auto group = [](int amount, const char* ending) {
    return Calls{"group",
                 health_line(amount),
                 write_line("1", "game.Bag", Bag{.slots = {amount}}),
                 damage_line("1", amount, "echo all"),
                 ping_line(amount),
                 respond_line(7, amount),
                 ending};
  };
  tick(group(1, "abort"));
  tick(group(2, "commit"));
  world.request<Heal>(entity, {7});
  tick(group(13, "commit"));
  ticks(2);
}

TEST_F(Record, Rule38_ARequestThatIsOverdueIsNotStarted) {
  const Entity entity = world.spawn(Health{});
  start("Of two requests that are held up, the client sees only the one that still has time.");
  give<Health>(entity, ann);
  world.request<Heal>(entity, {1}, {.timeout = 100ms});
  world.request<Heal>(entity, {2}, {.timeout = 5s});
  recorder.holds_input = true;
  server_ticks(15);
  recorder.holds_input = false;
  tick();
}

}  // namespace
}  // namespace mayfly::conformance
