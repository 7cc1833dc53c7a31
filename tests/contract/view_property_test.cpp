// Random worlds, queries and rules, against a brute-force model that shares no code with the server.

#include <cmath>
#include <map>
#include <set>

#include "support/seeds.h"
#include "support/story.h"

namespace mayfly {
namespace {

constexpr std::uint32_t kinds[]{component_id<Position>, component_id<Health>, component_id<Bag>};

/// Calls `visit` with a value of each type that the model follows.
void each_kind(const auto& visit) {
  visit(Position{});
  visit(Health{});
  visit(Bag{});
}

struct Viewer {
  Client* client;
  Entity connection;
  std::vector<std::string> attributes{};
  std::vector<InterestQuery> queries{};
  Entity anchor{};
  std::uint64_t anchor_id{};
  /// Which query has hold of which entity. A query is known by its anchor and its place among that anchor's.
  std::set<std::tuple<Entity, std::uint64_t, int>> grips{};
};

class Model {
 public:
  Model(World& world, Viewer& viewer) : world_(world), viewer_(viewer) {
    for (const InterestQuery& query : viewer.queries) queries_.emplace_back(query, viewer.anchor, viewer.anchor_id);
    for (auto [entity, interest] : world.query<Interest>()) {
      for (const InterestQuery& query : interest.queries) {
        if (holds(entity, query.for_writer_of)) queries_.emplace_back(query, entity, world.id_of(entity).value);
      }
    }
  }

  /// The components of each entity that the viewer should have, by entity id.
  std::map<std::uint64_t, std::set<std::uint32_t>> view() {
    std::map<std::uint64_t, std::set<std::uint32_t>> expected;
    const auto gripped = std::exchange(viewer_.grips, {});
    for (auto [entity, metadata] : world_.query<Metadata>()) {
      const Access* access = world_.find<Access>(entity);
      if (access != nullptr && !passes(access->read)) continue;
      const bool whole =
          queries_.empty() || std::ranges::any_of(kinds, [&, e = entity](auto kind) { return holds(e, kind); });
      bool wanted = whole;
      std::set<std::uint32_t> picked;
      std::map<std::uint64_t, int> places;
      for (const auto& [query, anchor, anchor_id] : queries_) {
        const std::tuple grip{entity, anchor_id, places[anchor_id]++};
        if (!matches(query.constraint, entity, anchor, gripped.contains(grip) ? query.margin : 0)) continue;
        if (query.margin != 0) viewer_.grips.insert(grip);
        wanted = true;
        picked.insert(query.components.begin(), query.components.end());
        if (query.components.empty()) picked.insert(std::begin(kinds), std::end(kinds));
      }
      if (!wanted) continue;
      std::set<std::uint32_t>& components = expected[world_.id_of(entity).value];
      for (const std::uint32_t kind : kinds) {
        if (reads(entity, kind) && (whole || picked.contains(kind))) components.insert(kind);
      }
    }
    return expected;
  }

 private:
  bool passes(const Rule& rule) const {
    int any = 0;
    std::size_t all = 0;
    for (const std::string& attribute : viewer_.attributes) {
      any += static_cast<int>(std::ranges::count(rule.any_of, attribute));
      all += std::ranges::count(rule.all_of, attribute);
    }
    return (rule.any_of.empty() || any > 0) && all == rule.all_of.size();
  }

  bool holds(Entity entity, std::uint32_t kind) const {
    bool result = false;
    each_kind([&]<class T>(T) {
      result |=
          kind == component_id<T> && world_.has<T>(entity) && world_.authority_holder<T>(entity) == viewer_.connection;
    });
    return result;
  }

  bool reads(Entity entity, std::uint32_t kind) const {
    bool has = false;
    each_kind([&]<class T>(T) { has |= kind == component_id<T> && world_.has<T>(entity); });
    const Access* access = world_.find<Access>(entity);
    if (access == nullptr || !access->components.contains(kind)) return has;
    return has && passes(access->components.at(kind).read.value_or(Rule{}));
  }

  /// From a shape's centre to the entity, if both are anywhere.
  std::optional<Point> offset(const auto& shape, Entity entity, Entity anchor) const {
    if (!reads(entity, component_id<Position>)) return std::nullopt;
    if (shape.relative && !(world_.alive(anchor) && world_.has<Position>(anchor))) return std::nullopt;
    const Position at = world_.get<Position>(entity);
    const Position from = shape.relative ? world_.get<Position>(anchor) : Position{};
    return Point{at.x - from.x - shape.center.x, at.y - from.y - shape.center.y, at.z - from.z - shape.center.z};
  }

  bool matches(const Constraint& constraint, Entity entity, Entity anchor, double margin) const {
    bool result =
        constraint.entities.empty() || std::ranges::count(constraint.entities, world_.id_of(entity).value) > 0;
    if (const auto& sphere = constraint.sphere) {
      const auto to = offset(*sphere, entity, anchor);
      result &= to && std::sqrt(to->x * to->x + to->y * to->y + to->z * to->z) <= sphere->radius + margin;
    }
    if (const auto& cylinder = constraint.cylinder) {
      const auto to = offset(*cylinder, entity, anchor);
      result &= to && std::sqrt(to->x * to->x + to->z * to->z) <= cylinder->radius + margin;
    }
    if (const auto& box = constraint.box) {
      const auto to = offset(*box, entity, anchor);
      result &= to && std::abs(to->x) <= box->size.x / 2 + margin && std::abs(to->y) <= box->size.y / 2 + margin &&
                std::abs(to->z) <= box->size.z / 2 + margin;
    }
    for (const std::uint32_t kind : constraint.components) result &= reads(entity, kind);
    for (const Constraint& part : constraint.all_of) result &= matches(part, entity, anchor, margin);
    for (const Constraint& part : constraint.none_of) result &= !matches(part, entity, anchor, -margin);
    bool any = constraint.any_of.empty();
    for (const Constraint& part : constraint.any_of) any |= matches(part, entity, anchor, margin);
    return result && any;
  }

  World& world_;
  Viewer& viewer_;
  std::vector<std::tuple<InterestQuery, Entity, std::uint64_t>> queries_;
};

/// Whole numbers only, so that entities often lie exactly on an edge.
class RandomGame {
 public:
  RandomGame(std::uint32_t seed, bool defers)
      : dice_(seed),
        defers_(defers),
        has_rules_(seed % 4 != 0),
        rig_(game::schema(), {.logger = log_.logger(),
                              .interest_cell_size = 3.0 + dice_.below(30),
                              .catch_up_rate = defers ? 1U : 1'000'000U}) {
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
  double coordinate(int reach) { return dice_.below(2 * reach + 1) - reach; }
  Point point(int reach) { return {coordinate(reach), coordinate(reach / 4), coordinate(reach)}; }
  std::string colour() { return std::string(1, static_cast<char>('a' + dice_.below(3))); }
  std::uint32_t kind() { return kinds[dice_.below(3)]; }

  Rule rule() {
    if (dice_.one_in(3)) return {};
    return dice_.one_in(3) ? Rule{.all_of = {colour()}} : Rule{.any_of = {colour(), colour()}};
  }

  Constraint constraint(int depth) {
    Constraint made;
    do {
      const double size = dice_.below(40);
      const bool relative = dice_.one_in(2);
      const int choice = dice_.below(depth > 0 ? 8 : 5);
      if (choice == 0) made.sphere = Sphere{size, point(12), relative};
      if (choice == 1) made.cylinder = Cylinder{size, point(12), relative};
      if (choice == 2) made.box = Cuboid{{size * 2, size, 30}, point(12), relative};
      if (choice == 3) made.components.push_back(kind());
      if (choice == 4) made.entities = {1U + dice_.below(20), 1U + dice_.below(60)};
      if (choice == 5) made.all_of = {constraint(depth - 1), constraint(depth - 1)};
      if (choice == 6) made.any_of = {constraint(depth - 1), constraint(depth - 1)};
      if (choice == 7) made.none_of = {constraint(depth - 1)};
    } while (dice_.one_in(4));
    return made;
  }

  std::vector<InterestQuery> queries() {
    std::vector<InterestQuery> made(dice_.below(3));
    for (InterestQuery& query : made) {
      query = {.for_writer_of = kind(), .constraint = constraint(2)};
      if (dice_.one_in(3)) query.components = {kind(), kind()};
      // With deferral, whether a margin applies depends on when a sweep came by.
      if (dice_.one_in(2)) (defers_ ? query.max_rate : query.margin) = 1 + dice_.below(8);
    }
    return made;
  }

  Access access() {
    Access made{.read = rule()};
    made.components[kind()].read = rule();
    if (dice_.one_in(3)) made.components[kind()].write = rule();
    return made;
  }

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
      const Point step = point(dice_.one_in(10) ? 40 : 4);
      at = {std::fmod(at.x + step.x, 60), at.y + step.y, std::fmod(at.z + step.z, 60)};
    }
    if (world_.has_authority<Bag>(entity) && dice_.one_in(6))
      world_.write<Bag>(entity).items[colour()] = dice_.below(3);
    if (world_.has_authority<Health>(entity) && dice_.one_in(30)) world_.emit(entity, Damaged{});
    if (has_rules_ && dice_.one_in(60)) world_.add(entity, access());
    if (has_rules_ && dice_.one_in(100)) world_.add(entity, Interest{queries()});
    if (dice_.one_in(80)) world_.remove<Access>(entity);
    if (dice_.one_in(80)) world_.remove<Interest>(entity);
    if (dice_.one_in(100)) world_.destroy(entity);
  }

  void change_world() {
    while (world_.query<Metadata>().count() < 40) {
      const Point at = point(40);
      newest_ = world_.spawn(Metadata{}, Position{at.x, at.y, at.z}, Health{});
    }
    for (auto [entity, metadata] : world_.query<Metadata>()) change_entity(entity);
  }

  void change_viewer(Viewer& viewer) {
    Server& server = rig_.server();
    if (dice_.one_in(25)) {
      server.set_interest(viewer.connection, viewer.queries = queries(), viewer.anchor = newest_);
      viewer.anchor_id = world_.id_of(newest_).value;
    }
    if (defers_ && dice_.one_in(20)) server.set_budget(viewer.connection, dice_.below(4) * 20);
    if (dice_.one_in(25)) {
      viewer.attributes = {colour()};
      if (const std::string other = colour(); other != viewer.attributes[0]) viewer.attributes.push_back(other);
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
    ASSERT_EQ(view_of(viewer, all_ids()), Model(world_, viewer).view());
    ASSERT_THAT(rig_.differences(*viewer.client), IsEmpty());
  }

  void expect_nothing_extra(Viewer& viewer) {
    const auto allowed = Model(world_, viewer).view();
    ASSERT_EQ(viewer.client->state(), ClientState::Connected);
    for (const auto& [id, components] : view_of(viewer, all_ids())) {
      ASSERT_TRUE(allowed.contains(id) && std::ranges::includes(allowed.at(id), components)) << "entity " << id;
    }
  }

  Dice dice_;
  bool defers_;
  bool has_rules_;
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
