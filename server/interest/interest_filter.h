#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "access/access_control.h"
#include "interests.h"
#include "locator.h"
#include "mayfly/core/prefetch.h"
#include "mayfly/core/time.h"
#include "peers/room_peer.h"
#include "spatial_index.h"

namespace mayfly::detail {

/// Decides what one client should see, from its queries, its authority and the access rules.
class InterestFilter {
 public:
  /// For hysteresis: one bit for each query with a margin that currently matches an entity. Beyond 32 such queries,
  /// some share a bit, and so apply their margins to each other's entities.
  using MarginMask = std::uint32_t;

  /// What the client should see of one entity. Valid until the next match().
  class Match {
   public:
    /// The minimum time between the component's updates. Empty if the client should not see the component.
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
  /// A client that is not filtered has no queries, and sees everything that it may read.
  void set_queries(std::vector<AnchoredQuery> queries, bool is_filtered);
  [[nodiscard]] bool is_filtered() const { return is_filtered_; }
  [[nodiscard]] bool has_queries() const { return !queries_.empty(); }
  [[nodiscard]] bool has_shapes() const { return !edges_.empty(); }
  /// True if the client sees only the entities inside its shapes, plus those that it writes.
  [[nodiscard]] bool is_local() const { return is_local_; }

  /// Moves the shapes to their anchors' current positions. Call once per tick.
  void follow_anchors();
  /// Call it when the world may have changed since the last match().
  void forget_family() { family_.clear(); }
  /// The centre of the first shape, as of the last follow_anchors().
  [[nodiscard]] const Point& focus() const { return focus_; }
  void prefetch_lists() const {
    prefetch(queries_.data(), std::span(queries_).size_bytes());
    prefetch(edges_.data(), std::span(edges_).size_bytes());
    prefetch(static_cast<const void*>(matches_.data()));
  }
  void prefetch_anchors() const;
  void find_crossings(const SpatialIndex& index, std::vector<std::uint32_t>& slots) const;
  void find_contents(const SpatialIndex& index, std::vector<std::uint32_t>& slots) const;
  [[nodiscard]] std::size_t count_near(const SpatialIndex& index) const;

  /// A parent and the descendants that inherit its interest are a *family*, which queries match as one.
  /// Empty if the entity should be out of view. Only the queries in `margins` have their margin applied.
  [[nodiscard]] std::optional<Match> match(std::uint32_t slot, MarginMask margins) const;
  /// The distance to the nearest anchor, or 0 if there is none.
  [[nodiscard]] double distance_to(std::uint32_t slot) const;

 private:
  struct ActiveQuery {
    AnchoredQuery source;
    double margin;
    Duration period;
    /// 0 if the query has no margin.
    MarginMask margin_bit;
    Point anchor = nowhere;
    /// The anchor's Position, which stays where it is until the entity is touched.
    std::optional<Locator::Row> anchor_row{};
  };

  struct Edge {
    Region shape;
    std::size_t active;
    Point before = nowhere;
    Point now = nowhere;
  };

  [[nodiscard]] bool writes(std::uint32_t slot) const;
  [[nodiscard]] bool is_hidden(std::uint32_t slot) const;
  /// Whether the client writes the entity or a descendant in its family. Call it after match_members().
  [[nodiscard]] bool needs_for_writing(std::uint32_t slot) const;
  /// Sets `matches_` and `is_written_`.
  void match_members(std::span<const std::uint32_t> members, MarginMask margins) const;

  const Journal& journal_;
  const AccessControl& access_control_;
  const Locator& locator_;
  const RoomPeer& client_;
  std::vector<ActiveQuery> queries_;
  std::vector<Edge> edges_;
  /// Keyed by anchor and the query's index for that anchor, so that a query keeps its bit when others change.
  std::map<std::pair<std::uint64_t, int>, MarginMask> margins_;
  Point focus_ = nowhere;
  bool is_filtered_ = false;
  bool is_local_ = false;
  mutable std::vector<const ActiveQuery*> matches_;
  mutable bool is_written_ = false;
  /// If not empty, `matches_` are those of this family, whose root comes first, with `family_margins_`.
  mutable std::vector<std::uint32_t> family_;
  mutable MarginMask family_margins_ = 0;
};

}  // namespace mayfly::detail
