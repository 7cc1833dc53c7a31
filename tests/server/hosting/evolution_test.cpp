#include "plain_game.mayfly.h"
#include "roomy_game.mayfly.h"
#include "server/hosting/store_story.h"

namespace mayfly {
namespace {

class StoreEvolution : public StoreStory {
 protected:
  void SetUp() override {
    start(roomy_game::schema());
    id = spawn(hero, roomy_game::Pet{2.5}, Persistent{"ann"});
  }

  /// Has the earlier build make a change, and returns what the later one then finds.
  roomy_game::Hero after(const std::function<void(plain_game::Hero&)>& change) {
    start(plain_game::schema());
    change(write<plain_game::Hero>(id));
    rig->tick();
    start(roomy_game::schema());
    return read<roomy_game::Hero>(id);
  }

  /// Makes a Hero into a game::Health, which has the same id and other types.
  static Result<> to_health(std::uint32_t from, EntityId, EntityTemplate& entity) {
    entity =
        make_template(Health{.current = find_in<roomy_game::Hero>(entity)->level, .maximum = static_cast<int>(from)},
                      find_in<Persistent>(entity).value());
    return {};
  }

  roomy_game::Hero hero{.level = 3,
                        .hand = {0, "fire"},
                        .ring = roomy_game::Item{1, "ice"},
                        .pack = {{1, "a"}, {2, "b"}, {3, "c"}},
                        .chest = {{"", {1, "d"}}, {"top", {2, "e"}}},
                        .home = roomy_game::Hero::ShipCase{9},
                        .title = "the bold"};
  EntityId id;
};

TEST_F(StoreEvolution, WhatAnEarlierBuildDoesNotKnowSurvivesItsChangesAtEveryDepth) {
  const auto change = [](auto& value) {
    value.level += 1;
    value.hand.count += 1;
    value.ring->count += 1;
    value.pack[1].count = 20;
    value.chest[""].count = 0;
    value.chest["new"].count = 5;
  };
  change(hero);
  EXPECT_TRUE(after(change) == hero);
  EXPECT_EQ(read<roomy_game::Pet>(id).weight, 2.5);
}

TEST_F(StoreEvolution, UnknownFieldsFollowTheirElementsAndGoWithThem) {
  const auto change = [](auto& value) {
    value.ring.reset();
    value.pack.erase(value.pack.begin());
    std::swap(value.pack[0], value.pack[1]);
    value.chest.erase("");
    value.home = typename std::decay_t<decltype(value)>::TownCase{"port"};
  };
  change(hero);
  EXPECT_TRUE(after(change) == hero);
}

TEST_F(StoreEvolution, ANumberStaysTakenAfterABuildThatLacksIt) {
  start(plain_game::schema());
  rig->tick();
  EXPECT_EQ(try_to_start(game::schema()),
            "the schema does not match the store " + store_location() +
                ": game.Health field 2 (maximum) is roomy_game.Item in the "
                "store but int32 here; use another number, or migrate it and list it as retyped");
  start(roomy_game::schema());
  EXPECT_TRUE(read<roomy_game::Hero>(id) == hero);
}

TEST_F(StoreEvolution, AComponentThatIsNotInTheStoreMayChangeFreely) {
  world().remove<roomy_game::Hero>(world().entity_with(id));
  world().remove<roomy_game::Pet>(world().entity_with(id));
  start(game::schema());
  world().add(world().entity_with(id), Health{.maximum = 4});
  start(game::schema());
  EXPECT_EQ(read<Health>(id).maximum, 4);
}

TEST_F(StoreEvolution, AMigrationRunsOnceOverLoadedAndUnloadedEntities) {
  const EntityId unloaded = spawn(roomy_game::Hero{.level = 8}, Persistent{"bob"});
  const EntityId dropped = spawn(roomy_game::Pet{}, Persistent{});
  ASSERT_TRUE(world().unload(world().entity_with(unloaded)));
  const auto migrate = [&](std::uint32_t from, EntityId entity, EntityTemplate& values) -> Result<> {
    if (entity != dropped) return to_health(from + 50, entity, values);
    values = {};
    return {};
  };
  EXPECT_THAT(try_to_start(game::schema(), {.data_version = 2, .migrate = migrate}), HasSubstr("list it as retyped"));
  for (int run = 0; run < 2; ++run) {
    start(game::schema(), {.data_version = 2, .migrate = migrate, .retyped = component_ids<Health>()});
    EXPECT_TRUE(read<Health>(id) == (Health{.current = 3, .maximum = 50}));
  }
  const Contents stored = on_disk();
  EXPECT_EQ(stored.size(), 2U);
  EXPECT_FALSE(stored.at(unloaded.value).is_loaded());
  EXPECT_EQ(find_in<Health>(stored.at(unloaded.value).values)->current, 8);
  EXPECT_THAT(try_to_start(game::schema(), {.data_version = 1}),
              HasSubstr("has data version 2 and this build 1: use a newer"));
  EXPECT_THAT(try_to_start(game::schema(), {.data_version = 3}), HasSubstr("with no migration"));
}

TEST_F(StoreEvolution, AMigrationThatFailsChangesNothing) {
  const EntityId second = spawn(roomy_game::Hero{}, Persistent{});
  const auto failing = [&](const std::function<Result<>(EntityTemplate&)>& fault) {
    const auto migrate = [&](std::uint32_t from, EntityId entity, EntityTemplate& values) {
      return entity == second ? fault(values) : to_health(from, entity, values);
    };
    return try_to_start(game::schema(), {.data_version = 1, .migrate = migrate});
  };
  EXPECT_EQ(failing([](EntityTemplate&) { return Error{.message = "too odd"}; }),
            "the store " + store_location() + " was not migrated from data version 0: entity 2: too odd");
  EXPECT_THAT(failing([](EntityTemplate&) -> Result<> { throw std::runtime_error("thrown"); }), HasSubstr("thrown"));
  const auto spoil = [](EntityTemplate& values) -> Result<> {
    values.components[component_id<Health>] = "\x08";
    return {};
  };
  EXPECT_THAT(failing(spoil), HasSubstr("game.Health does not decode"));
  start(roomy_game::schema());
  EXPECT_TRUE(read<roomy_game::Hero>(id) == hero);
}

}  // namespace
}  // namespace mayfly
