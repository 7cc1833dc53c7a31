// Rule 38: a request that has timed out is not started afterwards.
#include "support/story.h"

namespace mayfly {
namespace {

class Deadlines : public Story {
 protected:
  Deadlines() : Story({.timeout = 1min}) {}

  Tape<CommandRequests<Ping>> at_server{server};
  Tape<CommandRequests<Heal>> at_bob{bob};
  Tape<CommandResponses<Ping>> pongs{ann};
};

TEST_F(Deadlines, Rule38_NotAfterAStallOrAnOutage) {
  for (const bool is_lost : {false, true}) {
    is_lost ? rig.link(ann).vanish() : rig.link(ann).hold();
    ann.world().request<Ping>({1}, {.timeout = 1s});
    ann.world().request<Ping>({2}, {.timeout = 1min});
    rig.run_for(is_lost ? 12s : 3s);
    rig.link(ann).release();
    rig.run_for(1s);
    ASSERT_EQ(at_server.seen.size(), 1U);
    EXPECT_EQ(std::exchange(at_server.seen, {}).front().payload.value, 2);
  }
  EXPECT_THAT(statuses(pongs.seen), ElementsAre(CommandStatus::Timeout, CommandStatus::Timeout));
}

TEST_F(Deadlines, Rule38_NotOnALinkThatWasAlwaysSlow) {
  Client& far = rig.add_client({.join_payload = "far"});
  rig.link(far).set_latency(900ms);
  ASSERT_TRUE(rig.run_until([&] { return far.synchronized(); }));
  far.world().request<Ping>({1}, {.timeout = 800ms});
  far.world().request<Ping>({2}, {.timeout = 2s});
  rig.run_for(3s);
  ASSERT_EQ(at_server.seen.size(), 1U);
  EXPECT_EQ(at_server.seen.front().payload.value, 2);
}

TEST_F(Deadlines, Rule38_NotByAServerThatWasPausedOrAClientThatWasStillConnecting) {
  ann.world().request<Ping>({}, {.timeout = 1s});
  frame(ann);
  server.scene().loop().pause();
  Client& late = rig.add_client({.join_payload = "late"});
  late.world().request<Ping>({}, {.timeout = 1s});
  rig.run_for(2s);
  server.scene().loop().resume();
  rig.run_for(1s);
  EXPECT_TRUE(late.synchronized());
  EXPECT_THAT(at_server.seen, IsEmpty());
}

TEST_F(Deadlines, Rule38_NotByAHandlerBehindAStall) {
  const EntityId id = spawn(Health{});
  give<Health>(id, bob);
  rig.link(bob).hold(Direction::ToClient);
  ann.world().request<Heal>(id, {1}, {.timeout = 1s});
  ann.world().request<Heal>(id, {2});
  rig.run_for(1100ms);
  rig.link(bob).release();
  rig.tick(2);
  ASSERT_EQ(at_bob.seen.size(), 1U);
  EXPECT_EQ(at_bob.seen.front().payload.value, 2);
}

TEST_F(Deadlines, Rule38_NotByTheServersOwnSystemsAfterAHitch) {
  frame(server, [](World& own) { own.request<Ping>({}, {.timeout = 1s}); });
  rig.advance(2s);
  rig.tick(2);
  EXPECT_THAT(at_server.seen, IsEmpty());
}

TEST_F(Deadlines, Rule36_AGroupWhoseRequestHasTimedOutDoesNothing) {
  const EntityId id = spawn(Health{10});
  give<Health>(id, ann);
  rig.link(ann).hold();
  ann.world().atomically([&] {
    write<Health>(ann, id).current = 0;
    ann.world().request<Ping>({}, {.timeout = 1s});
  });
  rig.run_for(2s);
  rig.link(ann).release();
  rig.tick(4);
  EXPECT_EQ(read<Health>(ann, id).current, 10);
  expect_all_in_step();
}

TEST_F(Deadlines, AShortTimeoutStillWorksAfterHours) {
  const Subscription answering = answer_with_double<Ping>(server);
  for (int period = 0; period < 2 * 60 * 20; ++period) {
    rig.advance(3s);
    frame(server);
    frame(ann);
    frame(bob);
  }
  rig.run_for(10s);
  ann.world().request<Ping>({}, {.timeout = 200ms});
  rig.tick(5);
  EXPECT_THAT(statuses(pongs.seen), ElementsAre(CommandStatus::Success));
}

TEST_F(Deadlines, ARequestThatComesTooLateMendsTheCallersClock) {
  const Subscription answering = answer_with_double<Ping>(server);
  Client& slow = rig.add_client({.join_payload = "slow", .timeout = 1min});
  rig.link(slow).set_latency(2s);
  rig.run_for(40s);
  rig.link(slow).set_latency({});
  rig.run_for(2s);
  Tape<CommandResponses<Ping>> responses(slow);
  for (int attempt = 0; attempt < 2; ++attempt) {
    slow.world().request<Ping>({}, {.timeout = 500ms});
    rig.run_for(500ms);
  }
  EXPECT_EQ(statuses(responses.seen).back(), CommandStatus::Success);
}

}  // namespace
}  // namespace mayfly
