#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "access/rulebook.h"
#include "interest/interests.h"
#include "interest/locator.h"
#include "interest/spatial_index.h"
#include "mayfly/core/time.h"
#include "peers/member.h"

namespace mayfly::detail {

/// Says what one client should see, by its queries, its authority and the access rules.
class Sight {
 public:
  /// A bit for each query with a margin that has hold of an entity. Past 32 such queries some share a bit, and so hold
  /// on to each other's entities.
  using Grips = std::uint32_t;

  /// What it should see of one entity. It is valid until the next look().
  class Glimpse {
   public:
    /// The least time between the component's updates; none if the client should not see it.
    [[nodiscard]] std::optional<Duration> period_of(std::uint32_t component) const;
    [[nodiscard]] double weight() const;
    [[nodiscard]] Grips grips() const;

   private:
    friend Sight;
    Glimpse(const Sight& sight, std::uint32_t slot, bool whole) : sight_(&sight), slot_(slot), whole_(whole) {}

    const Sight* sight_;
    std::uint32_t slot_;
    bool whole_;
  };

  Sight(const Journal& journal, const Rulebook& rulebook, const Locator& locator, const Member& client)
      : journal_(journal), rulebook_(rulebook), locator_(locator), client_(client) {}

  [[nodiscard]] const Member& client() const { return client_; }
  /// A client that is not filtered has no queries, and sees all that it may read.
  void set_queries(std::vector<AnchoredQuery> queries, bool is_filtered);
  [[nodiscard]] bool is_filtered() const { return is_filtered_; }
  [[nodiscard]] bool has_queries() const { return !lenses_.empty(); }
  [[nodiscard]] bool has_shapes() const { return !edges_.empty(); }
  /// Whether it sees only what is inside its shapes, and what it writes.
  [[nodiscard]] bool is_local() const { return is_local_; }

  /// Brings the shapes to where their anchors are now. Call it once in each tick.
  void follow_anchors();
  /// The centre of its first shape, as of then.
  [[nodiscard]] Point focus() const { return edges_.empty() ? nowhere : edges_.front().now; }
  void find_crossings(const SpatialIndex& index, std::vector<std::uint32_t>& slots) const;
  void find_contents(const SpatialIndex& index, std::vector<std::uint32_t>& slots) const;
  [[nodiscard]] std::size_t count_near(const SpatialIndex& index) const;

  /// None if the entity should be out of view. The margins of the queries in `grips` apply.
  [[nodiscard]] std::optional<Glimpse> look(std::uint32_t slot, Grips grips) const;
  /// To the nearest anchor; 0 if there is none.
  [[nodiscard]] double distance_to(std::uint32_t slot) const;

 private:
  struct Lens {
    AnchoredQuery source;
    double margin;
    Duration period;
    /// 0 if it has no margin.
    Grips grip;
    Point anchor = nowhere;
  };

  struct Edge {
    Region shape;
    std::size_t lens;
    Point before = nowhere;
    Point now = nowhere;
  };

  const Journal& journal_;
  const Rulebook& rulebook_;
  const Locator& locator_;
  const Member& client_;
  std::vector<Lens> lenses_;
  std::vector<Edge> edges_;
  /// By anchor, and place among that anchor's queries, so that a query keeps its bit when others come and go.
  std::map<std::pair<std::uint64_t, int>, Grips> grips_;
  bool is_filtered_ = false;
  bool is_local_ = false;
  mutable std::vector<const Lens*> matches_;
};

}  // namespace mayfly::detail
