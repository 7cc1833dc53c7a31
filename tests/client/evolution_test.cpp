#include "next_game.mayfly.h"
#include "other_game.mayfly.h"
#include "support/story.h"

namespace mayfly {
namespace {

using next_game::Vitality;

class Evolution : public Story {
 protected:
  const EntityId id = spawn(Health{.current = 5, .maximum = 9, .shield = 0.25F}, Bag{.label = "a"});
  Client& next = rig.add_client(next_game::schema(), {.join_payload = "next"});

  void SetUp() override { rig.tick(3); }
};

TEST_F(Evolution, FieldsAreMatchedByNumberAtTheServersPrecision) {
  EXPECT_EQ(read<Vitality>(next, id), (Vitality{.points = 5, .shield = 0.25F}));
}

TEST_F(Evolution, WhatAClientDoesNotKnowIsSkipped) {
  Tape<ReceivedUpdates<Vitality>> updates(next);
  write<Health>(server, id).maximum = 10;
  write<Bag>(server, id).label = "b";
  world.emit(in(server, id), Damaged{});
  rig.tick();
  world.remove<Bag>(in(server, id));
  rig.tick();
  EXPECT_THAT(updates.seen, IsEmpty());
  EXPECT_THAT(rig.differences(next), IsEmpty());
}

TEST_F(Evolution, AWriterLeavesAloneWhatItDoesNotKnow) {
  assign<Health, Bag>(id, next);
  rig.tick(3);
  write<Vitality>(next, id) = {.points = 6, .status = "dizzy"};
  next.world().emit(in(next, id), next_game::Fainted{});
  rig.tick(2);
  EXPECT_EQ(read<Health>(ann, id), (Health{.current = 6, .maximum = 9}));
  give<Bag>(id, ann);
}

TEST_F(Evolution, ACommandThatOneSideLacksIsNotFound) {
  assign<Health>(id, next);
  rig.tick(3);
  Tape<CommandResponses<Heal>> at_ann(ann);
  Tape<CommandResponses<next_game::Revive>> at_next(next);
  ann.world().request<Heal>(id, {});
  next.world().request<next_game::Revive>(id, {});
  rig.tick(4);
  EXPECT_THAT(statuses(at_ann.seen), ElementsAre(CommandStatus::NotFound));
  EXPECT_THAT(statuses(at_next.seen), ElementsAre(CommandStatus::NotFound));
}

TEST_F(Evolution, ANumberReusedForAnotherTypeIsRefusedByName) {
  Tape<Connected> joined(server);
  Tape<Disconnected> ends(rig.add_client(other_game::schema()));
  rig.tick(3);
  ASSERT_EQ(ends.seen.size(), 1U);
  EXPECT_EQ(ends.seen[0].reason, DisconnectReason::SchemaMismatch);
  EXPECT_THAT(ends.seen[0].message, ::testing::AllOf(HasSubstr("Health"), HasSubstr("current")));
  EXPECT_THAT(joined.seen, IsEmpty());
}

TEST_F(Evolution, ATypeFromAnotherSchemaIsMisuse) {
  EXPECT_MISUSE(world.spawn(Vitality{}), "not in this world's schema");
  EXPECT_MISUSE(world.query<ComponentAdded<Vitality>>(), "not in the schema");
}

}  // namespace
}  // namespace mayfly
