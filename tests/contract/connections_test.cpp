#include "support/story.h"

namespace mayfly {
namespace {

/// With no grace, so that a dead link is the end. internet/resume_test.cpp has the rest.
class Connections : public Story {
 protected:
  Connections() : Story({.resume_grace = {}}) {}

  static std::vector<DisconnectReason> reasons(const Tape<Disconnected>& tape) {
    std::vector<DisconnectReason> result;
    for (const Disconnected& disconnected : tape.seen) result.push_back(disconnected.reason);
    return result;
  }

  const EntityId id = spawn(Health{});
  Tape<Disconnected> at_server{server};
  Tape<Disconnected> at_ann{ann};
};

TEST_F(Connections, Rule26_ADeadLinkIsNoticedOnBothSidesWithinTheTimeout) {
  rig.link(ann).hold();
  rig.run_for(7s);
  EXPECT_EQ(ann.state(), ClientState::Connected);
  rig.run_for(3s);
  EXPECT_THAT(reasons(at_server), ElementsAre(DisconnectReason::TimedOut));
  EXPECT_THAT(reasons(at_ann), ElementsAre(DisconnectReason::TimedOut));

  rig.link(ann).release();
  rig.run_for(20s);
  EXPECT_EQ(at_server.seen.size() + at_ann.seen.size(), 2U);
  EXPECT_EQ(bob.state(), ClientState::Connected);
}

TEST_F(Connections, Rule26_WhatArrivedBeforeTheEndIsDelivered) {
  const EntityId own = spawn(Health{});
  give<Health>(own, ann);
  frame(ann, [&](World& view) { view.emit(in(ann, own), Damaged{1}); });
  rig.link(ann).hold(Direction::ToServer);
  frame(server, [&](World&) { world.emit(in(server, id), Damaged{2}); });
  rig.link(ann).cut();
  rig.link(ann).release();

  frame(ann, [&](World& view) {
    EXPECT_EQ(view.get<Disconnected>(view.connection()).reason, DisconnectReason::LinkLost);
    EXPECT_THAT(items<ReceivedEvents<Damaged>>(view, in(ann, id)), ElementsAre(Damaged{2}));
    EXPECT_EQ(view.get<EntityRemoved>(in(ann, id)).reason, RemovalReason::Disconnected);
  });
  frame(server, [&](World&) {
    EXPECT_EQ(world.query<Disconnected>().count(), 1U);
    EXPECT_THAT(items<ReceivedEvents<Damaged>>(world, in(server, own)), ElementsAre(Damaged{1}));
  });
}

TEST_F(Connections, Rule26_BothSidesGetTheRealReason) {
  Tape<Disconnected> at_bob(bob);
  ann.disconnect();
  rig.tick();
  server.close();
  rig.tick(2);
  EXPECT_THAT(reasons(at_ann), ElementsAre(DisconnectReason::ClientLeft));
  EXPECT_THAT(reasons(at_bob), ElementsAre(DisconnectReason::ServerShutDown));
  EXPECT_THAT(reasons(at_server), ElementsAre(DisconnectReason::ClientLeft, DisconnectReason::ServerShutDown));
}

TEST_F(Connections, Rule26_ClosingTheServerLosesNothingInEitherDirection) {
  const EntityId own = spawn(Health{});
  give<Health>(own, ann);
  Tape<ReceivedEvents<Damaged>> events_at_ann(ann);
  Tape<ReceivedEvents<Damaged>> events_at_server(server);
  frame(ann, [&](World& view) { view.emit(in(ann, own), Damaged{1}); });
  world.emit(in(server, id), Damaged{2});
  server.close();
  rig.tick();
  EXPECT_THAT(events_at_server.seen, ElementsAre(Damaged{1}));
  EXPECT_THAT(events_at_ann.seen, ElementsAre(Damaged{2}));
}

TEST_F(Connections, TimePassingWithNobodySteppingEndsNothing) {
  rig.advance(60s);
  rig.tick();
  EXPECT_EQ(at_server.seen.size() + at_ann.seen.size(), 0U);
}

TEST_F(Connections, StopEndsRunEvenIfTheGameReconnectsAndIsThenForgotten) {
  int refused = 0;
  const Subscription reconnecting = ann.scene().on<UpdateFrame>([&](const UpdateFrame&) {
    server.step();
    if (ann.state() == ClientState::Disconnected) refused += ann.connect() ? 0 : 1;
    if (ann.state() != ClientState::Connecting) ann.stop();
  });
  Tape<Connected> joins(ann);
  EXPECT_TRUE(ann.run());
  EXPECT_TRUE(ann.run());
  EXPECT_EQ(refused, 2);
  EXPECT_EQ(joins.seen.size(), 1U);
}

TEST_F(Connections, APausedClientsRunEndsWithTheServer) {
  ann.scene().loop().pause();
  server.close();
  EXPECT_TRUE(ann.run());
}

TEST_F(Connections, ASlowedServerStopsPromptly) {
  server.scene().loop().set_time_scale(0.001);
  const TimePoint asked = rig.now();
  server.stop();
  EXPECT_TRUE(server.run());
  EXPECT_LT(rig.now() - asked, 100ms);
  EXPECT_EQ(at_server.seen.size(), 2U);
}

TEST_F(Connections, ARequestAfterDisconnectDoesNotReachTheOldServer) {
  Tape<CommandRequests<Ping>> requests(server);
  frame(ann, [&](World& view) {
    view.request<Ping>({1});
    ann.disconnect();
    view.request<Ping>({2});
  });
  rig.tick();
  EXPECT_EQ(requests.seen.size(), 1U);
}

TEST(Closing, FromTheAuthenticatorIsSafe) {
  Server* server = nullptr;
  Rig rig(game::schema(), {.authenticate = [&](const JoinRequest&) -> Result<Identity> {
            server->close();
            return Identity{};
          }});
  server = &rig.server();
  EXPECT_MISUSE(rig.join(), "the server shut down");
}

TEST_F(Connections, AClientThatStopsSteppingStaysConnected) {
  for (int second = 1; second <= 60; ++second) {
    rig.advance(1s);
    frame(server, [&](World&) { write<Health>(server, id).current = second; });
  }
  rig.tick();
  EXPECT_THAT(at_server.seen, IsEmpty());
  EXPECT_EQ(read<Health>(ann, id).current, 60);
}

TEST_F(Connections, APausedServerKeepsItsClients) {
  server.scene().loop().pause();
  rig.run_for(30s);
  EXPECT_THAT(at_ann.seen, IsEmpty());
}

TEST_F(Connections, AClientConnectsAgainWithANewPayload) {
  Tape<Connected> connected(ann);
  const Entity old_handle = in(ann, id);
  frame(ann, [&](World&) {
    ann.disconnect();
    ASSERT_TRUE(ann.connect(server.url(), "anna"));
  });
  rig.tick(4);

  ASSERT_EQ(connected.seen.size(), 1U);
  EXPECT_EQ(connected.seen[0].identity, (Identity{"anna", {"identity:anna"}}));
  EXPECT_EQ(at_ann.seen.size(), 1U);
  EXPECT_FALSE(ann.world().exists(old_handle));
  expect_all_in_step();
  EXPECT_MISUSE(ann.connect(), "call disconnect() first");
}

TEST(Goodbyes, AKickOrARefusalArrivesInTheGamesOwnWordsAndIsEscapedInTheLog) {
  for (const std::string why :
       {"it's \"late\" in C:\\games", "Banned.\nAppeal:\tsoon", "\U0001F468\u200D\U0001F4BB\u00A0!"}) {
    Log log;
    const auto refuse = [&why](const JoinRequest& request) -> Result<Identity> {
      if (request.payload == "banned") return Error{ErrorCode::PermissionDenied, why};
      return Identity{};
    };
    Rig rig(game::schema(), {.authenticate = refuse, .logger = log.logger()});
    Client& kicked = rig.join();
    Tape<Disconnected> kicks(kicked);
    Tape<Disconnected> refusals(rig.add_client({.join_payload = "banned"}));
    rig.server().kick(rig.connection_of(kicked), why);
    rig.tick(5);
    EXPECT_EQ(kicks.seen.at(0).message, why);
    EXPECT_EQ(refusals.seen.at(0).message, why);
    EXPECT_THAT(log.text(), ::testing::Not(HasSubstr("\nAppeal")));
  }
}

}  // namespace
}  // namespace mayfly
