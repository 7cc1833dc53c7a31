#include <gtest/gtest.h>
#include <mayfly/store.h>
#include <mayfly/testing.h>

#include <limits>
#include <sstream>

#include "pricing.h"
#include "report.h"
#include "rules.h"

namespace market {
namespace {

struct Market : testing::Test {
  Market() {
    mayfly::open_store_in_memory(rig.server());
    add_rules(rig.server());
  }

  mayfly::Client& join(const std::string& name) { return rig.join({.join_payload = name}); }

  mayfly::testing::Rig rig{schema(), {.authenticate = mayfly::grant_what_is_asked}};
};

std::string seen_by(mayfly::Client& client) {
  std::ostringstream text;
  report(client.world(), text);
  return text.str();
}

TEST_F(Market, AnInventoryIsSeenOnlyByItsOwner) {
  mayfly::Client& ann = join("ann");
  mayfly::Client& bob = join("bob");
  EXPECT_EQ(seen_by(ann), "ann has 100 coins, 10 iron, 10 wool\n");
  EXPECT_EQ(seen_by(bob), "bob has 100 coins, 10 iron, 10 wool\n");
  EXPECT_EQ(seen_by(join("pricing worker")), "");
}

TEST_F(Market, ATradeSwapsGoodsForCoins) {
  mayfly::Client& ann = join("ann");
  mayfly::Client& bob = join("bob");
  const OfferId offer = rig.ask<Post>(ann, {"wool", 3, 5}).response;
  EXPECT_TRUE(rig.ask<Buy>(bob, offer).ok());
  EXPECT_EQ(seen_by(ann), "ann has 115 coins, 10 iron, 7 wool\n");
  EXPECT_EQ(seen_by(bob), "bob has 85 coins, 10 iron, 13 wool\n");
}

TEST_F(Market, OnlyOneOfTwoBuyersInATickGetsTheOffer) {
  mayfly::Client& ann = join("ann");
  mayfly::Client& bob = join("bob");
  mayfly::Client& cat = join("cat");
  const OfferId offer = rig.ask<Post>(ann, {"wool", 3, 5}).response;
  bob.world().request<Buy>(offer);
  EXPECT_EQ(rig.ask<Buy>(cat, offer).message, "there is no such offer");
  rig.tick(5);
  EXPECT_EQ(seen_by(ann), "ann has 115 coins, 10 iron, 7 wool\n");
  EXPECT_EQ(seen_by(bob), "bob has 85 coins, 10 iron, 13 wool\n");
  EXPECT_EQ(seen_by(cat), "cat has 100 coins, 10 iron, 10 wool\n");
}

TEST_F(Market, ARefusalChangesNothing) {
  mayfly::Client& ann = join("ann");
  mayfly::Client& bob = join("bob");
  const OfferId dear = rig.ask<Post>(ann, {"wool", 3, 50}).response;
  const auto before = rig.server().world().checksum();
  const auto huge = std::numeric_limits<std::int64_t>::max();
  for (const Terms& terms : {Terms{"wool", -1, 5}, {"wool", 1, -5}, {"wool", 2, huge}, {"wool", 8, 5}, {"gold", 1, 5}})
    EXPECT_EQ(rig.ask<Post>(ann, terms).status, mayfly::CommandStatus::ApplicationError);
  EXPECT_EQ(rig.ask<Buy>(ann, dear).message, "that offer is your own");
  EXPECT_EQ(rig.ask<Buy>(bob, dear).message, "you cannot afford it");
  EXPECT_EQ(rig.ask<Cancel>(bob, dear).message, "that offer is not yours");
  EXPECT_EQ(rig.server().world().checksum(), before);
}

TEST_F(Market, CancellingReturnsTheGoodsOnce) {
  mayfly::Client& ann = join("ann");
  const OfferId offer = rig.ask<Post>(ann, {"wool", 3, 5}).response;
  EXPECT_TRUE(rig.ask<Cancel>(ann, offer).ok());
  EXPECT_FALSE(rig.ask<Cancel>(ann, offer).ok());
  EXPECT_EQ(seen_by(ann), "ann has 100 coins, 10 iron, 10 wool\n");
}

TEST_F(Market, TheWorkerKeepsThePriceIndex) {
  mayfly::Client& ann = join("ann");
  mayfly::Client& bob = join("bob");
  join("pricing worker").scene().add_system<Pricing>();
  for (const int price : {4, 8}) rig.ask<Buy>(bob, rig.ask<Post>(ann, {"wool", 1, price}).response);
  rig.tick(5);
  EXPECT_EQ(seen_by(ann), "ann has 112 coins, 10 iron, 8 wool\nwool trades at 6\n");
}

}  // namespace
}  // namespace market
