// The `rules` files in tests/data were made by 1.0.0, in which an empty list was one that had never been set.
#include <mayfly/rerun.h>

#include "hosting/seeding.h"
#include "server/hosting/store_story.h"
#include "support/rules_world.h"

namespace mayfly {
namespace {

class ReleasedRules : public StoreStory {
 protected:
  void expect_the_old_meaning() {
    Client& stranger = rig->join({.join_payload = "bob"});
    Client& red = rig->join({.join_payload = "ann red"});
    rig->tick(5);
    EXPECT_EQ(stranger.world().query<Health>().count(), 2U);
    EXPECT_EQ(stranger.world().query<Bag>().count(), 1U);
    EXPECT_EQ(red.world().query<Health>().count(), 3U);
    EXPECT_TRUE(red.world().has_authority<Bag>(red.world().entity_with({3})));
    EXPECT_EQ(read<Bag>({3}).label, "ann's");
    const Subscription answering = answer_with_double<Heal>(server());
    EXPECT_TRUE(rig->ask<Heal>(stranger, {3}, {}).ok());
  }

  const std::string data = MAYFLY_TESTS "/data/";
};

TEST_F(ReleasedRules, InAStore) {
  std::filesystem::copy(data + "stores/version-1/rules.db", "world.db");
  start();
  expect_the_old_meaning();
  EXPECT_EQ(find_in<Health>(on_disk().at(4).values)->current, 55);
}

TEST_F(ReleasedRules, InAWorldFile) {
  start();
  ASSERT_TRUE(detail::load_world(data + "worlds/version-1/rules.json", server()));
  expect_the_old_meaning();
}

TEST_F(ReleasedRules, InCaptures) {
  const std::string capture = data + "captures/version-1/rules-server.mayfly";
  const auto report = testing::rerun(capture, game::schema(), [](Server& own, const auto&) { build_rules_world(own); });
  ASSERT_TRUE(report) << report.error().message;
  EXPECT_FALSE(report->divergence) << to_string(*report->divergence);

  start();
  Client& viewer = rig->add_client({.url = "replay://" + capture});
  Tape<ReceivedEvents<Damaged>> events(
      rig->add_client({.url = "replay://" + data + "captures/version-1/rules-client.mayfly"}));
  rig->tick(3);
  EXPECT_EQ(viewer.world().get<Access>(viewer.world().entity_with({1})), Access{});
  rig->tick(40);
  EXPECT_THAT(events.seen, ElementsAre(Damaged{4}, Damaged{5}));
}

}  // namespace
}  // namespace mayfly
