#include "support/story.h"

namespace mayfly {
namespace {

using Misuse = Story;

TEST_F(Misuse, AListThatIsReadAfterItsFrameSaysSo) {
  const EntityId id = spawn(Health{});
  world.emit(in(server, id), Damaged{3});
  frame(server);
  const ReceivedEvents<Damaged>* kept = nullptr;
  frame(ann, [&](World& own) {
    kept = &own.get<ReceivedEvents<Damaged>>(in(ann, id));
    EXPECT_EQ(kept->front().amount, 3);
  });
  EXPECT_MISUSE(kept->front(), "kept past its frame");
  frame(ann, [&](World&) {
    EXPECT_MISUSE(kept->begin(), "copy the items");
    EXPECT_MISUSE(kept->size(), "copy the items");
    EXPECT_MISUSE(kept->back(), "copy the items");
    EXPECT_MISUSE((*kept)[0], "copy the items");
  });
}

TEST_F(Misuse, ATypeIsNamedAsTheGameSpellsIt) {
  const EntityId id = spawn(Health{});
  EXPECT_MISUSE(write<Health>(ann, id), "no authority over game::Health of entity 1: check");
}

TEST_F(Misuse, WhatHasBeenDestroyedCannotBeFoundByItsIdAndUsedAgain) {
  const EntityId id = spawn(Health{7});
  const Entity at_ann = in(ann, id);
  frame(server, [&](World&) {
    world.destroy(world.entity_with(id));
    EXPECT_FALSE(world.entity_with(id));
  });
  frame(server, [&](World&) { EXPECT_FALSE(world.entity_with(id)); });
  frame(ann, [&](World& own) {
    EXPECT_FALSE(own.entity_with(id));
    EXPECT_EQ(own.get<Health>(at_ann).current, 7);
    EXPECT_EQ(own.id_of(at_ann), id);
  });
}

TEST_F(Misuse, TheValueOfAFailedResultGivesItsError) {
  EXPECT_MISUSE(Result<>(Error{ErrorCode::FileFailed, "no room"}).value(), "no room");
  EXPECT_MISUSE(Result<int>(Error{ErrorCode::FileFailed, "no room"}).value(), "no room");
  Result<>().value();
  EXPECT_EQ(*Result<std::unique_ptr<int>>(std::make_unique<int>(3)).value(), 3);
}

TEST_F(Misuse, AskingInAFrameOrWhilePausedSendsNothing) {
  Tape<CommandRequests<Ping>> asked(server);
  frame(ann, [&](World&) { EXPECT_MISUSE(ann.ask<Ping>({}), "use World::request()"); });
  ann.scene().loop().pause();
  EXPECT_MISUSE(ann.ask<Ping>({}), "paused");
  ann.scene().loop().resume();
  rig.tick(3);
  EXPECT_THAT(asked.seen, IsEmpty());
}

}  // namespace
}  // namespace mayfly
