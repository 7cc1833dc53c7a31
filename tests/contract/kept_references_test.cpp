#include "support/misuse.h"
#include "support/story.h"

namespace mayfly {
namespace {

class KeptReferences : public Story {};

TEST_F(KeptReferences, AWriteThroughOneIsSentAndReported) {
  const EntityId id = spawn(Health{}, Bag{});
  give<Bag>(id, ann);
  Health& health = write<Health>(server, id);
  Bag& bag = write<Bag>(ann, id);
  rig.tick(3);
  ASSERT_THAT(log.text(), ::testing::Not(HasSubstr("kept past its frame")));

  health.current = 1;
  bag.label = "late";
  rig.tick(3);
  EXPECT_EQ(read<Health>(bob, id).current, 1);
  EXPECT_EQ(read<Bag>(bob, id).label, "late");
  EXPECT_THAT(log.text(), HasSubstr("Health was written through a reference that was kept past its frame"));
}

TEST_F(KeptReferences, InALargeWorldTheFirstWriteIsFoundInTimeAndLaterOnesAtOnce) {
  for (int count = 0; count < 5000; ++count) world.spawn(Health{});
  const EntityId id = spawn(Health{});
  Health& health = write<Health>(server, id);
  rig.tick(5);
  health.current = 1;
  ASSERT_TRUE(rig.run_until([&] { return read<Health>(bob, id).current == 1; }, 2s));
  health.current = 2;
  rig.tick();
  EXPECT_EQ(read<Health>(bob, id).current, 2);
}

TEST_F(KeptReferences, AListThatIsKeptNeverShowsALaterOne) {
  for (const int entity_count : {1, 3000}) {
    for (int count = 0; count < entity_count; ++count) world.spawn(Health{});
    rig.tick(3);
    const ReceivedEvents<Damaged>* kept = nullptr;
    for (int round = 0; round < (entity_count == 1 ? 1000 : 2); ++round) {
      frame(server, [](World& own) {
        for (const auto& [entity, health] : own.query<Health>()) own.emit(entity, Damaged{});
      });
      frame(ann, [&](World& own) {
        const auto& [entity, events] = *own.query<ReceivedEvents<Damaged>>().begin();
        if (kept != nullptr) EXPECT_MISUSE(kept->size(), "kept past its frame");
        if (kept == nullptr) kept = &events;
      });
      rig.advance(1ms);
    }
  }
}

}  // namespace
}  // namespace mayfly
