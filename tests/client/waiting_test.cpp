#include "support/story.h"

namespace mayfly {
namespace {

class Waiting : public Story {
 protected:
  // Ann's waiting moves time on, and steps nobody else.
  Subscription serving = ann.scene().on<RenderScene>([this](const Frame&) { server.step(); });
  const EntityId id = spawn(Health{});
};

TEST_F(Waiting, AskingGivesTheResponseToThatRequest) {
  const Subscription pinging = answer_with_double<Ping>(server);
  const Subscription healing = answer_with_double<Heal>(server);
  ann.world().request<Ping>({1});
  EXPECT_EQ(ann.ask<Ping>({2}).response.value, 4);
  EXPECT_EQ(ann.ask<Heal>(id, {3}).response.value, 6);
  EXPECT_EQ(rig.ask<Ping>(bob, {4}).response.value, 8);
  EXPECT_EQ(rig.ask<Heal>(server, id, {5}).response.value, 10);
}

TEST_F(Waiting, AskingEndsWhenNobodyAnswers) {
  EXPECT_EQ(ann.ask<Ping>({}, 100ms).status, CommandStatus::Timeout);
  EXPECT_EQ(rig.ask<Ping>(bob, {}).status, CommandStatus::Timeout);
  ann.disconnect();
  EXPECT_EQ(ann.ask<Ping>({}).status, CommandStatus::Disconnected);
}

TEST_F(Waiting, StoppingEndsTheWaitForAResponse) {
  const TimePoint asked = rig.now();
  ann.stop();
  EXPECT_EQ(ann.ask<Ping>({}).status, CommandStatus::Disconnected);
  EXPECT_LT(rig.now() - asked, 100ms);
}

TEST_F(Waiting, RunUntilConnectsAndLeavesTheClientConnected) {
  ann.disconnect();
  ASSERT_TRUE(ann.run_until([&] { return ann.synchronized(); }));
  EXPECT_EQ(to_string(ann.state()), "Connected");
  EXPECT_TRUE(in(ann, id));
}

TEST_F(Waiting, RunUntilFailsIfTheConnectionEndsFirst) {
  const auto never = [] { return false; };
  ann.stop();
  EXPECT_EQ(to_string(ann.run_until(never).error().code), "Stopped");
  ASSERT_TRUE(ann.run_until([&] { return ann.synchronized(); }));
  server.close();
  EXPECT_EQ(to_string(ann.run_until(never).error().code), "ConnectionLost");
  EXPECT_EQ(to_string(ann.run_until(never).error().code), "ConnectFailed");
}

}  // namespace
}  // namespace mayfly
