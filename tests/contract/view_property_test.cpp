// Random worlds, queries and rules, against a brute-force model that shares no code with the server.

#include <cmath>
#include <map>
#include <set>

#include "support/random_rules.h"
#include "support/seeds.h"
#include "support/story.h"
#include "support/view_model.h"

namespace mayfly {
namespace {

/// Whole numbers only, so that entities often lie exactly on an edge.
class RandomGame {
 public:
  RandomGame(std::uint32_t seed, bool defers)
      : dice_(seed),
        defers_(defers),
        has_rules_(seed % 4 != 0),
        rig_(game::schema(), {.interest_cell_size = 3.0 + dice_.below(30),
                              .catch_up_rate = defers ? 1U : 1'000'000U,
                              .logger = log_.logger()}) {
    for (int index = 0; index < 3; ++index) {
      Client& client = rig_.join();
      viewers_.push_back({&client, rig_.connection_of(client)});
    }
  }

  void play() {
    for (int tick = 0; tick < 120 && !::testing::Test::HasFailure(); ++tick) {
      change_world();
      for (Viewer& viewer : viewers_) change_viewer(viewer);
      rig_.tick();
      for (Viewer& viewer : viewers_) defers_ ? expect_nothing_extra(viewer) : expect_view(viewer);
    }
    rig_.run_for(defers_ ? 4s : 0s);
    for (Viewer& viewer : viewers_) expect_view(viewer);
  }

 private:
  void change_entity(Entity entity) {
    each_kind([&]<class T>(T) {
      if (dice_.one_in(60)) world_.remove<T>(entity);
      if (dice_.one_in(10) && !world_.has<T>(entity)) world_.add<T>(entity);
      if (dice_.one_in(80) && world_.has<T>(entity)) {
        world_.assign_authority<T>(entity, dice_.one_in(2) ? world_.connection() : dice_.pick(viewers_).connection);
      }
    });
    if (world_.has_authority<Position>(entity) && dice_.one_in(3)) {
      Position& at = world_.write<Position>(entity);
      const Point step = rules_.point(dice_.one_in(10) ? 40 : 4);
      at = {std::fmod(at.x + step.x, 60), at.y + step.y, std::fmod(at.z + step.z, 60)};
    }
    if (world_.has_authority<Bag>(entity) && dice_.one_in(6))
      world_.write<Bag>(entity).items[rules_.colour()] = dice_.below(3);
    if (world_.has_authority<Health>(entity) && dice_.one_in(30)) world_.emit(entity, Damaged{});
    if (has_rules_ && dice_.one_in(60)) world_.add(entity, rules_.access());
    if (has_rules_ && dice_.one_in(100)) world_.add(entity, Interest{rules_.queries()});
    if (dice_.one_in(80)) world_.remove<Access>(entity);
    if (dice_.one_in(80)) world_.remove<Interest>(entity);
    if (dice_.one_in(100)) world_.destroy(entity);
  }

  void change_world() {
    while (world_.query<Metadata>().count() < 40) {
      const Point at = rules_.point(40);
      newest_ = world_.spawn(Metadata{}, Position{at.x, at.y, at.z}, Health{});
    }
    for (auto [entity, metadata] : world_.query<Metadata>()) change_entity(entity);
  }

  void change_viewer(Viewer& viewer) {
    Server& server = rig_.server();
    if (dice_.one_in(25)) {
      server.set_interest(viewer.connection, viewer.queries = rules_.queries(), viewer.anchor = newest_);
      viewer.has_had_queries = true;
      viewer.anchor_id = world_.id_of(newest_).value;
    }
    if (defers_ && dice_.one_in(20)) server.set_budget(viewer.connection, dice_.below(4) * 20);
    if (dice_.one_in(25)) {
      viewer.attributes = {rules_.colour()};
      if (const std::string other = rules_.colour(); other != viewer.attributes[0]) viewer.attributes.push_back(other);
      server.set_attributes(viewer.connection, viewer.attributes);
    }
    for (auto [entity, health] : viewer.client->world().query<Write<Health>>())
      health.current += dice_.below(2) * defers_;
  }

  static std::map<std::uint64_t, std::set<std::uint32_t>> view_of(const Viewer& viewer,
                                                                  const std::set<std::uint64_t>& ids) {
    std::map<std::uint64_t, std::set<std::uint32_t>> actual;
    World& world = viewer.client->world();
    for (const std::uint64_t id : ids) {
      const Entity entity = world.entity_with({id});
      if (!world.alive(entity)) continue;
      actual[id];
      each_kind([&]<class T>(T) {
        if (world.has<T>(entity)) actual[id].insert(component_id<T>);
      });
    }
    return actual;
  }

  std::set<std::uint64_t> all_ids() {
    for (auto [entity, metadata] : world_.query<Metadata>()) ids_.insert(world_.id_of(entity).value);
    return ids_;
  }

  void expect_view(Viewer& viewer) {
    ASSERT_EQ(view_of(viewer, all_ids()), ViewModel(world_, viewer).view());
    ASSERT_THAT(rig_.differences(*viewer.client), IsEmpty());
  }

  void expect_nothing_extra(Viewer& viewer) {
    const auto allowed = ViewModel(world_, viewer).view();
    ASSERT_EQ(viewer.client->state(), ClientState::Connected);
    for (const auto& [id, components] : view_of(viewer, all_ids())) {
      ASSERT_TRUE(allowed.contains(id) && std::ranges::includes(allowed.at(id), components)) << "entity " << id;
    }
  }

  Dice dice_;
  bool defers_;
  bool has_rules_;
  RandomRules rules_{dice_, defers_ ? RandomRules::Extra::RateCaps : RandomRules::Extra::Margins};
  Log log_;
  Rig rig_;
  World& world_ = rig_.server().world();
  std::vector<Viewer> viewers_;
  std::set<std::uint64_t> ids_;
  Entity newest_;
};

void play_seeds(bool defers) {
  for (const std::uint32_t seed : seeds(25)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomGame(seed, defers).play();
    if (::testing::Test::HasFailure()) return;
  }
}

TEST(ViewProperty, EachViewEqualsTheModelInEveryTick) { play_seeds(false); }

TEST(ViewProperty, Rule06_UnderBudgetsCapsAndPacingNothingLeaksAndAllArrives) { play_seeds(true); }

}  // namespace
}  // namespace mayfly
