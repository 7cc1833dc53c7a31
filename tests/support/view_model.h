#pragma once

#include <cmath>
#include <map>
#include <set>

#include "support/story.h"

namespace mayfly {

inline constexpr std::uint32_t kinds[]{component_id<Position>, component_id<Health>, component_id<Bag>};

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
  /// The entities that each query with a margin currently matches. A query is identified by its anchor and its index
  /// among that anchor's queries.
  std::set<std::tuple<Entity, std::uint64_t, int>> margin_matches{};
  /// True once the client has had a query or a list of them, or has been tied to an entity with Interest.
  bool has_had_queries = false;
  std::set<Entity> tied{};
};

/// What a client should see, by brute force. It shares no code with the server.
class ViewModel {
 public:
  ViewModel(World& world, Viewer& viewer) : world_(world), viewer_(viewer) {
    for (const InterestQuery& query : viewer.queries) queries_.emplace_back(query, viewer.anchor, viewer.anchor_id);
    for (auto [entity, interest] : world.query<Interest>()) {
      viewer.has_had_queries |= viewer.tied.contains(entity);
      for (const InterestQuery& query : interest.queries) {
        if (holds(entity, query.for_writer_of)) queries_.emplace_back(query, entity, world.id_of(entity).value);
      }
    }
    is_filtered_ = viewer.has_had_queries |= !queries_.empty();
  }

  /// The components of each entity that the viewer should have, by entity id.
  std::map<std::uint64_t, std::set<std::uint32_t>> view() {
    std::map<std::uint64_t, std::set<std::uint32_t>> expected;
    const auto gripped = std::exchange(viewer_.margin_matches, {});
    for (auto [entity, metadata] : world_.query<Metadata>()) {
      const Access* access = world_.find<Access>(entity);
      if (access != nullptr && !passes(access->read)) continue;
      const bool whole =
          !is_filtered_ || std::ranges::any_of(kinds, [&, e = entity](auto kind) { return holds(e, kind); });
      bool wanted = whole;
      std::set<std::uint32_t> picked;
      std::map<std::uint64_t, int> places;
      for (const auto& [query, anchor, anchor_id] : queries_) {
        const std::tuple grip{entity, anchor_id, places[anchor_id]++};
        if (query.components.is_set() && query.components.empty()) continue;
        if (!matches(query.constraint, entity, anchor, gripped.contains(grip) ? query.margin : 0)) continue;
        if (query.margin != 0) viewer_.margin_matches.insert(grip);
        wanted = true;
        picked.insert(query.components.begin(), query.components.end());
        if (!query.components.is_set()) picked.insert(std::begin(kinds), std::end(kinds));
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
    return (!rule.any_of.is_set() || any > 0) && (!rule.all_of.is_set() || (all > 0 && all == rule.all_of.size()));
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

  /// The offset from a shape's centre to the entity, if both have a position.
  std::optional<Point> offset(const auto& shape, Entity entity, Entity anchor) const {
    if (!reads(entity, component_id<Position>)) return std::nullopt;
    if (shape.relative && !(world_.alive(anchor) && world_.has<Position>(anchor))) return std::nullopt;
    const Position at = world_.get<Position>(entity);
    const Position from = shape.relative ? world_.get<Position>(anchor) : Position{};
    return Point{at.x - from.x - shape.center.x, at.y - from.y - shape.center.y, at.z - from.z - shape.center.z};
  }

  bool matches(const Constraint& constraint, Entity entity, Entity anchor, double margin) const {
    bool result =
        !constraint.entities.is_set() || std::ranges::count(constraint.entities, world_.id_of(entity).value) > 0;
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
    bool any = !constraint.any_of.is_set();
    for (const Constraint& part : constraint.any_of) any |= matches(part, entity, anchor, margin);
    return result && any;
  }

  World& world_;
  Viewer& viewer_;
  bool is_filtered_ = false;
  std::vector<std::tuple<InterestQuery, Entity, std::uint64_t>> queries_;
};

}  // namespace mayfly
