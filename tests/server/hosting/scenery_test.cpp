// Rule 37: with a store, the world file's entities that are not Persistent are there after each restart.
#include <fstream>

#include "hosting/seeding.h"
#include "server/hosting/store_story.h"
#include "store/store_tools.h"

namespace mayfly {
namespace {

class Scenery : public StoreStory {
 protected:
  void start_with(const std::string& entities) {
    std::ofstream("world.json") << R"({"entities": [)" << entities << "]}";
    rig.emplace(game::schema(), ServerOptions{.logger = log.logger()});
    const Result<> loaded = detail::fill_world(server(), {.file = store_location()}, "world.json");
    ASSERT_TRUE(loaded) << loaded.error().message;
    rig->tick();
  }

  std::map<std::uint64_t, int> healths() {
    std::map<std::uint64_t, int> found;
    for (const auto& [entity, health] : world().query<Health>()) found[world().id_of(entity).value] = health.current;
    return found;
  }

  // The ids of the first entity that the game spawns, and of one that is then added to `file`. A shared store also
  // takes an id of its own for each of the file's entities.
  const std::uint64_t spawned_id = test::is_on_postgres() ? 11 : 8;
  const std::uint64_t added_id = test::is_on_postgres() ? 8 : 9;
  const std::string file = R"({"id": 5, "components": {"game.Health": {"current": 5}}},
                              {"components": {"game.Health": {"current": 6}, "mayfly.Persistent": {}}},
                              {"components": {"game.Health": {"current": 7}}})";
};

TEST_F(Scenery, Rule37_ItComesBackUnderTheSameIds) {
  start_with(file);
  write<Health>({5}).current = 0;
  write<Health>({6}).current = 60;
  start_with(file);
  EXPECT_EQ(healths(), (std::map<std::uint64_t, int>{{5, 5}, {6, 60}, {7, 7}}));

  world().destroy(world().entity_with({6}));
  world().add(world().entity_with({7}), Persistent{});
  write<Health>({7}).current = 70;
  start_with(file);
  EXPECT_EQ(healths(), (std::map<std::uint64_t, int>{{5, 5}, {7, 70}}));
}

TEST_F(Scenery, Rule37_AnEditedFileNeverTakesTheIdOfAStoredEntity) {
  start_with(file);
  ASSERT_TRUE(world().unload(world().spawn(Bag{}, Persistent{"ann"})));
  start_with(file + R"(, {"components": {"game.Health": {"current": 8}}})");
  EXPECT_EQ(healths(), (std::map<std::uint64_t, int>{{5, 5}, {6, 6}, {7, 7}, {added_id, 8}}));
  EXPECT_TRUE(on_disk().at(spawned_id).values.components.contains(component_id<Bag>));
}

TEST_F(Scenery, Rule37_ANewEntityIsNotTakenForAStoredOneWithTheSameComponents) {
  start_with(file);
  spawn(Health{80}, Persistent{});
  start_with(file + R"(, {"components": {"game.Health": {"current": 8}}})");
  EXPECT_EQ(healths(), (std::map<std::uint64_t, int>{{5, 5}, {6, 6}, {7, 7}, {spawned_id, 80}, {added_id, 8}}));
}

TEST_F(Scenery, Rule37_OneThatWasMadePersistentIsNotMadeAgainWhateverItHasLost) {
  start_with(file);
  world().add(world().entity_with({7}), Persistent{});
  world().remove<Health>(world().entity_with({7}));
  start_with(file);
  EXPECT_EQ(healths(), (std::map<std::uint64_t, int>{{5, 5}, {6, 6}}));
}

TEST_F(Scenery, Rule37_IdsOutliveEditsOfTheFileAndAnExport) {
  const std::string wall = R"({"components": {"game.Health": {"current": 1}}})";
  const std::string gate = R"({"components": {"game.Health": {"current": 2}}})";
  start_with(wall);
  start_with(gate);
  const std::uint64_t gate_id = test::is_on_postgres() ? 3 : 2;
  EXPECT_EQ(healths(), (std::map<std::uint64_t, int>{{gate_id, 2}}));

  rig.reset();
  {
    std::ofstream exported("export.json");
    detail::export_store(store_location(), /*as_world=*/false, exported);
  }
  test::erase_store();
  detail::import_store({store_location(), "export.json"});
  start_with(gate + "," + wall);
  EXPECT_EQ(healths(), (std::map<std::uint64_t, int>{{1, 1}, {gate_id, 2}}));
}

TEST_F(Scenery, TheChildOfAPersistentEntityIsSavedAndIsNotScenery) {
  const std::string chest = R"({"id": 1, "components": {"mayfly.Persistent": {}}},
                               {"id": 2, "components": {"game.Health": {"current": 2}, "mayfly.Parent": {"entity": {"value": 1}}}})";
  start_with(chest);
  start_with(chest);
  EXPECT_EQ(healths().size(), 1U);
  world().destroy(world().entity_with({2}));
  start_with(chest);
  EXPECT_THAT(healths(), IsEmpty());
}

TEST_F(Scenery, AChildFollowsItsParentToANewId) {
  start_with(file);
  const EntityId player = spawn(Persistent{});
  start_with(file + fmt::format(R"(, {{"id": {0}, "components": {{"game.Health": {{"current": 99}}}}}},
                                     {{"components": {{"mayfly.Parent": {{"entity": {{"value": {0}}}}}}}}})",
                                player.value));
  const auto [child, link] = *world().query<Parent>().begin();
  EXPECT_NE(link.entity, player);
  EXPECT_EQ(read<Health>(link.entity).current, 99);
}

}  // namespace
}  // namespace mayfly
