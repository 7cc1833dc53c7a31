#include "mayfly/players.h"

#include <set>

#include "support/story.h"

namespace mayfly {
namespace {

class PlayersTest : public Story {
 protected:
  explicit PlayersTest(SecondLogin policy = SecondLogin::Replace) : Story({.second_login = policy}) {
    server.scene().add_system<PlayerSystem>([this](World& own, Entity, const Identity& identity) {
      ++spawned;
      return own.spawn(Metadata{.name = identity.name});
    });
    rig.tick(5);
  }

  std::multiset<std::string> names() {
    std::multiset<std::string> found;
    for (auto [entity, metadata] : bob.world().query<Metadata>()) found.insert(metadata.name);
    return found;
  }

  int spawned = 0;
};

TEST_F(PlayersTest, EachClientButAWorkerHasOneForAsLongAsItIsConnected) {
  rig.join({.join_payload = "hand worker"});
  EXPECT_THAT(names(), ElementsAre("ann", "bob"));
  rig.link(ann).cut();
  rig.tick(5);
  EXPECT_EQ(names().size(), 2U) << "it has resumed";
  rig.link(ann).hold();
  rig.run_for(31s);
  rig.tick();
  EXPECT_THAT(names(), ElementsAre("bob"));
  EXPECT_EQ(spawned, 2);
}

TEST_F(PlayersTest, ASecondLoginReplacesTheFirstWithNoOverlap) {
  Tape<Disconnected> ends(ann);
  Client& again = rig.add_client({.join_payload = "ann"});
  for (int tick = 0; tick < 5; ++tick) {
    rig.tick();
    EXPECT_THAT(names(), ElementsAre("ann", "bob"));
  }
  EXPECT_EQ(ends.seen.at(0).reason, DisconnectReason::Replaced);
  EXPECT_EQ(again.state(), ClientState::Connected);
  EXPECT_EQ(spawned, 3);
}

struct RefusingPlayers : PlayersTest {
  RefusingPlayers() : PlayersTest(SecondLogin::Refuse) {}
};

TEST_F(RefusingPlayers, KeepTheFirstLogin) {
  EXPECT_MISUSE(rig.join({.join_payload = "ann"}), "connected already");
  EXPECT_EQ(ann.state(), ClientState::Connected);
  EXPECT_EQ(spawned, 2);
}

struct AllowingPlayers : PlayersTest {
  AllowingPlayers() : PlayersTest(SecondLogin::Allow) {}
};

TEST_F(AllowingPlayers, KeepBothLogins) {
  rig.join({.join_payload = "ann"});
  EXPECT_THAT(names(), ElementsAre("ann", "ann", "bob"));
}

}  // namespace
}  // namespace mayfly
