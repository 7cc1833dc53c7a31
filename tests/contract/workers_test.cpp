#include "support/story.h"

namespace mayfly {
namespace {

class Workers : public Story {
 protected:
  Workers() {
    Access access;
    set_writers<Health, Position>(access, {.any_of = {"worker"}});
    for (int npc = 0; npc < 12; ++npc) npcs.push_back(world.id_of(world.spawn(Health{}, Position{}, access)));
    rig.tick(2);
  }

  Client& hire(const std::string& name) {
    Client& worker = rig.join({.join_payload = name + " worker"});
    rig.tick(3);
    return worker;
  }

  static std::size_t share_of(Peer& peer) { return peer.world().query<Write<Health>, Write<Position>>().count(); }

  std::vector<EntityId> npcs;
};

TEST_F(Workers, ShareAuthorityEvenlyAndMoveNoMoreThanTheyMust) {
  EXPECT_EQ(share_of(server), 12U);
  Client& first = hire("first");
  EXPECT_EQ(share_of(first), 12U);
  Client& second = hire("second");
  Tape<AuthorityChanges<Health>> changes(first);
  Client& third = hire("third");

  for (Client* worker : {&first, &second, &third}) EXPECT_EQ(share_of(*worker), 4U);
  EXPECT_EQ(share_of(ann), 0U);
  EXPECT_THAT(changes.seen, ElementsAre(Authority::LossImminent, Authority::LossImminent, Authority::NotAuthoritative,
                                        Authority::NotAuthoritative));
}

TEST_F(Workers, Rule28_ALargeShareMovesOverSeveralTicks) {
  const Access access = read<Access>(server, npcs[0]);
  for (int npc = 12; npc < 4000; ++npc) world.spawn(Health{}, Position{}, access);
  rig.tick(2);
  Client& worker = rig.add_client({.join_payload = "first worker"});
  for (int tick = 0; tick < 10; ++tick) {
    const std::size_t before = share_of(worker);
    rig.tick();
    EXPECT_LE(share_of(worker) - before, 1000U);
  }
  EXPECT_EQ(share_of(worker), 4000U);
}

TEST_F(Workers, AHandoverDoesNotEndAtAClientThatIsNoLongerEligible) {
  Client& first = hire("first");
  Client& second = hire("second");
  give<Health>(npcs[0], first);
  rig.link(first).hold();
  assign<Health>(npcs[0], second);
  rig.tick();
  server.set_attributes(rig.connection_of(second), {});
  rig.tick(10);
  Tape<AuthorityChanges<Health>> changes(second);
  rig.link(first).release();
  rig.tick(5);
  EXPECT_THAT(changes.seen, IsEmpty());
  EXPECT_EQ(share_of(first), 12U);
}

TEST_F(Workers, EntitiesWithRulesOfTheirOwnAreSpreadToo) {
  Client& first = hire("first");
  for (int zone = 0; zone < 6; ++zone) {
    Access access;
    set_writers<Bag>(access, {.any_of = {"worker", std::to_string(zone)}});
    spawn(Bag{}, access);
  }
  Client& second = hire("second");
  const auto load = [](Client& worker) { return share_of(worker) + worker.world().query<Write<Bag>>().count(); };
  EXPECT_EQ(load(first) + load(second), 18U);
  EXPECT_GE(load(second), 8U);
}

TEST_F(Workers, Rule22_ADeadWorkersShareGoesToTheNextAndThenToTheServer) {
  Client& first = hire("first");
  Client& second = hire("second");
  rig.link(first).cut();
  rig.tick();
  EXPECT_EQ(share_of(second), 12U);
  rig.link(second).cut();
  rig.tick();
  EXPECT_EQ(share_of(server), 12U);
}

TEST_F(Workers, Rule22_AWorkerThatStopsSteppingLosesAuthority) {
  Client& first = hire("first");
  Client& second = hire("second");
  give<Bag>(spawn(Bag{}), ann);
  first.scene().loop().pause();
  ann.scene().loop().pause();
  rig.run_for(1700ms);
  EXPECT_EQ(share_of(second), 6U);
  rig.run_for(400ms);
  EXPECT_EQ(share_of(second), 12U);
  EXPECT_TRUE(world.query<Write<Bag>>().empty()) << "a player on a loading screen keeps what it has";

  for (auto [entity, health] : first.world().query<Write<Health>>()) health.current = 666;
  first.scene().loop().resume();
  rig.tick(5);
  EXPECT_EQ(share_of(first), 6U);
  for (const EntityId npc : npcs) EXPECT_EQ(read<Health>(server, npc).current, 0);
}

TEST_F(Workers, DrainingHandsOverWithTheLastWritesAndThenLeaves) {
  Client& first = hire("first");
  Client& second = hire("second");
  Tape<Disconnected> ends(first);
  const Subscription saving = first.scene().on<UpdateFrame>([&](const UpdateFrame&) {
    for (auto [entity, changes, health] : first.world().query<AuthorityChanges<Health>, Write<Health>>())
      health.current = 1;
  });
  first.drain();
  rig.tick(5);

  ASSERT_EQ(ends.seen.size(), 1U);
  EXPECT_EQ(ends.seen[0].reason, DisconnectReason::ClientLeft);
  int saved = 0;
  for (auto [entity, health] : second.world().query<Write<Health>>()) saved += health.current;
  EXPECT_EQ(saved, 6);
}

TEST_F(Workers, TheGamesOwnChoiceHoldsUntilThatWorkerGoes) {
  Client& first = hire("first");
  for (const EntityId npc : npcs) assign<Health, Position>(npc, first);
  Client& second = hire("second");
  EXPECT_EQ(share_of(first), 12U);
  rig.remove_client(first);
  rig.tick();
  EXPECT_EQ(share_of(second), 12U);
}

}  // namespace
}  // namespace mayfly
