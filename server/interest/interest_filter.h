#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "access/access_control.h"
#include "interests.h"
#include "locator.h"
#include "mayfly/core/time.h"
#include "peers/room_peer.h"
#include "spatial_index.h"

namespace mayfly::detail {

/// Says what one client should see, by its queries, its authority and the access rules.
class InterestFilter {
 public:
  /// A bit for each query with a margin that has hold of an entity. Past 32 such queries some share a bit, and so hold
  /// on to each other's entities.
  using MarginMask = std::uint32_t;

  /// What it should see of one entity. It is valid until the next match().
  class Match {
   public:
    /// The least time between the component's updates; none if the client should not see it.
    [[nodiscard]] std::optional<Duration> period_of(std::uint32_t component) const;
    [[nodiscard]] double weight() const;
    [[nodiscard]] MarginMask margins() const;

   private:
    friend InterestFilter;
    Match(const InterestFilter& filter, std::uint32_t slot, bool whole)
        : filter_(&filter), slot_(slot), whole_(whole) {}

    const InterestFilter* filter_;
    std::uint32_t slot_;
    bool whole_;
  };

  InterestFilter(const Journal& journal, const AccessControl& access_control, const Locator& locator,
                 const RoomPeer& client)
      : journal_(journal), access_control_(access_control), locator_(locator), client_(client) {}

  [[nodiscard]] const RoomPeer& client() const { return client_; }
  /// A client that is not filtered has no queries, and sees all that it may read.
  void set_queries(std::vector<AnchoredQuery> queries, bool is_filtered);
  [[nodiscard]] bool is_filtered() const { return is_filtered_; }
  [[nodiscard]] bool has_queries() const { return !queries_.empty(); }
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

  /// None if the entity should be out of view. The margins of the queries in `margins` apply.
  [[nodiscard]] std::optional<Match> match(std::uint32_t slot, MarginMask margins) const;
  /// To the nearest anchor; 0 if there is none.
  [[nodiscard]] double distance_to(std::uint32_t slot) const;

 private:
  struct ActiveQuery {
    AnchoredQuery source;
    double margin;
    Duration period;
    /// 0 if it has no margin.
    MarginMask margin_bit;
    Point anchor = nowhere;
  };

  struct Edge {
    Region shape;
    std::size_t active;
    Point before = nowhere;
    Point now = nowhere;
  };

  const Journal& journal_;
  const AccessControl& access_control_;
  const Locator& locator_;
  const RoomPeer& client_;
  std::vector<ActiveQuery> queries_;
  std::vector<Edge> edges_;
  /// By anchor, and place among that anchor's queries, so that a query keeps its bit when others come and go.
  std::map<std::pair<std::uint64_t, int>, MarginMask> margins_;
  bool is_filtered_ = false;
  bool is_local_ = false;
  mutable std::vector<const ActiveQuery*> matches_;
};

}  // namespace mayfly::detail
