#include "mayfly/reactive/world.h"

#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <set>

#include "mayfly/frame/scene.h"
#include "support/misuse.h"
#include "support/seeds.h"

namespace mayfly {
namespace {

struct Mass {
  int value = 0;
};
struct Frozen {};
struct Spark {
  using lifetime = Temporary;
  std::shared_ptr<int> heat;
};

class Ecs : public ::testing::Test {
 protected:
  void run_frame() {
    scene.begin_frame();
    scene.end_frame();
  }

  template <class... Terms>
  std::set<Entity> matches() {
    std::set<Entity> entities;
    for (const auto& match : world.query<Terms...>()) entities.insert(std::get<0>(match));
    return entities;
  }

  Scene scene;
  World& world = scene.world();
};

TEST_F(Ecs, AReusedIndexLeavesOldHandlesStale) {
  const Entity old = world.create_local(Mass{1});
  world.destroy(old);
  run_frame();
  const Entity fresh = world.create_local(Mass{2});
  ASSERT_EQ(fresh.index, old.index);
  EXPECT_FALSE(world.exists(old));
  EXPECT_EQ(world.find<Mass>(old), nullptr);
  EXPECT_MISUSE(world.write<Mass>(old), "stale");
  world.destroy(old);
  world.remove<Mass>(old);
  EXPECT_EQ(world.get<Mass>(fresh).value, 2);
}

TEST_F(Ecs, AMissingComponentIsNamed) { EXPECT_MISUSE(world.get<Mass>(world.create_local()), "Mass: use"); }

TEST_F(Ecs, AQueryContainsWhatItWouldVisit) {
  const auto moving = world.query<Mass, Without<Frozen>>();
  const Entity entity = world.create_local(Mass{1});
  EXPECT_TRUE(moving.contains(entity));
  EXPECT_FALSE(moving.contains(world.create_local(Mass{2}, Frozen{})));
  EXPECT_FALSE(moving.contains(world.create_local()));
  EXPECT_FALSE(moving.contains(Entity{}));
  world.destroy(entity);
  EXPECT_FALSE(moving.contains(entity));
  run_frame();
  ASSERT_EQ(world.create_local(Mass{3}).index, entity.index);
  EXPECT_FALSE(moving.contains(entity));
}

TEST_F(Ecs, FiltersNarrowAQueryAndAddNothingToItsTuple) {
  const Entity moving = world.create_local(Mass{1});
  const Entity frozen = world.create_local(Mass{2}, Frozen{});
  world.create_local(Frozen{});
  for (auto [entity, mass] : world.query<Write<Mass>, Without<Frozen>>()) mass.value = 10;
  EXPECT_EQ(world.get<Mass>(moving).value, 10);
  EXPECT_EQ(world.get<Mass>(frozen).value, 2);
  EXPECT_EQ((matches<Mass, With<Frozen>>()), std::set{frozen});
}

TEST_F(Ecs, ATemporaryComponentIsDestroyedAtTheEndOfTheFrame) {
  const auto heat = std::make_shared<int>();
  scene.begin_frame();
  const Entity entity = world.create_local(Spark{heat}, Mass{});
  EXPECT_TRUE(world.has<Spark>(entity));
  scene.end_frame();
  EXPECT_FALSE(world.has<Spark>(entity));
  EXPECT_TRUE(world.has<Mass>(entity));
  EXPECT_EQ(heat.use_count(), 1);
}

TEST_F(Ecs, AReferenceLastsThroughAdditionsAndRemovals) {
  const Entity first = world.create_local(std::make_unique<int>(1));
  const auto& value = world.get<std::unique_ptr<int>>(world.create_local(std::make_unique<int>(2)));
  world.destroy(first);
  for (int entity = 0; entity < 1000; ++entity) world.create_local(std::make_unique<int>());
  EXPECT_EQ(*value, 2);
}

TEST_F(Ecs, OveralignedComponentsAreAligned) {
  struct alignas(64) Wide {
    char byte;
  };
  for (int entity = 0; entity < 100; ++entity) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&world.get<Wide>(world.create_local(Wide{}))) % 64, 0U);
  }
}

TEST_F(Ecs, ChangingTheWorldInALoopSkipsAndRepeatsNothing) {
  std::map<Entity, int> model;
  for (const std::uint32_t seed : seeds(200)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    while (model.size() < 80) model[world.create_local(Mass{7})] = 7;
    const std::map<Entity, int> at_start = model;

    std::set<Entity> visited;
    for (const auto& [entity, mass] : world.query<Mass>()) {
      ASSERT_TRUE(at_start.contains(entity));
      ASSERT_TRUE(visited.insert(entity).second);
      ASSERT_EQ(mass.value, model.at(entity));
      const Entity other = dice.pick(model).first;
      if (dice.one_in(3)) {
        model[world.create_local(Mass{3})] = 3;
      } else if (dice.one_in(2)) {
        world.remove<Mass>(other);
        world.add(other, Mass{model[other] = dice.below(100)});
      } else {
        world.destroy(other);
        model.erase(other);
      }
    }
    run_frame();

    ASSERT_EQ(world.query<Mass>().count(), model.size());
    for (const auto& [entity, value] : model) {
      ASSERT_EQ(visited.contains(entity), at_start.contains(entity));
      ASSERT_EQ(world.get<Mass>(entity).value, value);
    }
  }
}

}  // namespace
}  // namespace mayfly
