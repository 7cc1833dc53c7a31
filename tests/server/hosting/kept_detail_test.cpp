// Rule 37: what a build cannot hold or encode never replaces what is stored.
#include "plain_game.mayfly.h"
#include "roomy_game.mayfly.h"
#include "server/hosting/store_story.h"

namespace mayfly {
namespace {

class KeptDetail : public StoreStory {
 protected:
  void SetUp() override {
    start(roomy_game::schema());
    ann = spawn(anns, roomy_game::Gauge{.level = 1.2345, .charge = 6.789}, Persistent{"ann"});
    bob = spawn(bobs, Persistent{"bob"});
  }

  /// Twins that differ only in what the earlier build does not know, and a move of each kind.
  static void rearrange(auto& ann, auto& bob) {
    auto moved = ann.pack[1];
    ann.pack.erase(ann.pack.begin() + 1);
    moved.count = 7;
    ann.pack[1].contents.push_back(moved);
    bob.chest["gift"] = ann.pack[0];
    ann.pack[0] = {.count = 1};
    std::swap(*ann.ring, bob.pack[0]);
  }

  roomy_game::Hero anns{.ring = roomy_game::Item{4, "ring"}, .pack = {{1, "fire"}, {1, "ice"}, {2, "bag"}}};
  roomy_game::Hero bobs{.pack = {{5, "bob's"}}};
  EntityId ann;
  EntityId bob;
};

TEST_F(KeptDetail, Rule37_AnEarlierServerMovesItemsWithTheFieldsThatItLacks) {
  start(plain_game::schema());
  rearrange(write<plain_game::Hero>(ann), write<plain_game::Hero>(bob));
  rig->tick();
  start(roomy_game::schema());
  rearrange(anns, bobs);
  EXPECT_TRUE(read<roomy_game::Hero>(ann) == anns);
  EXPECT_TRUE(read<roomy_game::Hero>(bob) == bobs);
}

TEST_F(KeptDetail, Rule37_SoDoesAnEarlierClient) {
  Client& old = rig->add_client(plain_game::schema(), {.join_payload = "old"});
  rig->tick(5);
  for (const EntityId id : {ann, bob})
    world().assign_authority<roomy_game::Hero>(world().entity_with(id), rig->connection_of(old));
  rig->tick(5);
  World& own = old.world();
  rearrange(own.write<plain_game::Hero>(own.entity_with(ann)), own.write<plain_game::Hero>(own.entity_with(bob)));
  rig->tick(3);
  rearrange(anns, bobs);
  EXPECT_TRUE(read<roomy_game::Hero>(ann) == anns);
  EXPECT_TRUE(read<roomy_game::Hero>(bob) == bobs);
}

TEST_F(KeptDetail, Rule37_AnItemKeepsThemBetweenAListAndAPlainField) {
  const auto swap_hand = [](auto& hero, std::size_t place) { std::swap(hero.hand, hero.pack[place]); };
  for (const std::size_t place : {0, 1, 2}) {
    start(plain_game::schema());
    swap_hand(write<plain_game::Hero>(ann), place);
    swap_hand(anns, place);
    rig->tick();
  }
  start(roomy_game::schema());
  ASSERT_TRUE(read<roomy_game::Hero>(ann) == anns);

  Client& old = rig->add_client(plain_game::schema(), {.join_payload = "old"});
  rig->tick(5);
  world().assign_authority<roomy_game::Hero>(world().entity_with(ann), rig->connection_of(old));
  rig->tick(5);
  for (const std::size_t place : {0, 1, 2}) {
    swap_hand(old.world().write<plain_game::Hero>(old.world().entity_with(ann)), place);
    swap_hand(anns, place);
    rig->tick(3);
    EXPECT_TRUE(read<roomy_game::Hero>(ann) == anns) << place;
  }
}

TEST_F(KeptDetail, Rule36_AGroupUndoesASwapOfItemsThatDifferOnlyInThem) {
  start(plain_game::schema());
  const auto swap_twins = [&] {
    auto& pack = write<plain_game::Hero>(ann).pack;
    EXPECT_TRUE(pack[0] == pack[1]);
    std::swap(pack[0], pack[1]);
    throw std::runtime_error("no");
  };
  EXPECT_THROW(world().atomically(swap_twins), std::runtime_error);
  rig->tick();
  start(roomy_game::schema());
  EXPECT_TRUE(read<roomy_game::Hero>(ann) == anns);
}

TEST_F(KeptDetail, AStructThatCarriesThemStillBindsAsItsProtoFileReads) {
  auto& [count, charm, contents] = anns.pack[0];
  count = 9;
  EXPECT_EQ(anns.pack[0].count, 9);
  EXPECT_EQ(charm, "fire");
  static_assert(std::is_trivially_copyable_v<roomy_game::Gauge> && std::is_aggregate_v<roomy_game::Item>);
}

TEST_F(KeptDetail, Rule37_ACoarserPrecisionRoundsOnlyWhatTheGameChanges) {
  for (int run = 0; run < 2; ++run) {
    start(plain_game::schema());
    EXPECT_EQ(read<plain_game::Gauge>(ann).level, 1);
    write<plain_game::Gauge>(ann).charge += 1;
    rig->tick();
  }
  start(roomy_game::schema());
  EXPECT_EQ(read<roomy_game::Gauge>(ann), (roomy_game::Gauge{.level = 1.2345, .charge = 9}));
}

class TooDeep : public KeptDetail, public ::testing::WithParamInterface<std::tuple<bool, bool>> {};

TEST_P(TooDeep, Rule37_AValueThatCannotBeEncodedIsUndoneAndNeverAnsweredDurably) {
  const auto [by_worker, in_group] = GetParam();
  Client& worker = rig->join({.join_payload = "w worker"});
  if (by_worker)
    world().assign_authority<roomy_game::Hero, roomy_game::Gauge>(world().entity_with(ann), rig->connection_of(worker));
  settle();
  Peer& handler = by_worker ? static_cast<Peer&>(worker) : server();
  World& own = handler.world();
  const Subscription handling = handler.scene().on<UpdateFrame>([&, in_group = in_group](const UpdateFrame&) {
    for (const auto& [entity, requests] : own.query<CommandRequests<roomy_game::Stow>>()) {
      const auto stow = [&, hero = entity, &request = requests.front()] {
        roomy_game::Item nest;
        for (int depth = 0; depth < 70; ++depth) nest = roomy_game::Item{.contents = {nest}};
        own.write<roomy_game::Hero>(hero).ring.reset();
        own.write<roomy_game::Hero>(hero).pack = {nest};
        own.write<roomy_game::Gauge>(hero).charge = 0;
        request.respond_durably({});
      };
      in_group ? own.atomically(stow) : stow();
    }
  });

  Client& caller = rig->join({.join_payload = "p"});
  EXPECT_EQ(rig->ask<roomy_game::Stow>(caller, ann, {}).status, CommandStatus::InternalError);
  EXPECT_TRUE(own.get<roomy_game::Hero>(own.entity_with(ann)) == anns);
  settle();
  const EntityTemplate stored = on_disk().at(ann.value).values;
  EXPECT_TRUE(find_in<roomy_game::Hero>(stored) == anns);
  EXPECT_EQ(find_in<roomy_game::Gauge>(stored)->charge != 0, in_group);
}

INSTANTIATE_TEST_SUITE_P(, TooDeep, ::testing::Combine(::testing::Bool(), ::testing::Bool()));

}  // namespace
}  // namespace mayfly
