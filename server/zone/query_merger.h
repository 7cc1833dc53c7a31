#pragma once

#include <map>
#include <set>

#include "pending_call.h"

namespace mayfly::detail {

/// Runs a QueryEntities on every server, and joins the results.
class QueryMerger {
 public:
  explicit QueryMerger(ZoneContext& context) : context_(context) {}

  void add(PendingCall call);
  /// Call it once in a tick, after the arrivals.
  void pump();
  // These two return false for a route that is no query's.
  bool apply(ServerId server, std::uint64_t route, const Router::Reply& reply);
  bool bounce(std::uint64_t route);

 private:
  struct Query {
    PendingCall call;
    bool only_counts;
    /// 0 until it has been sent.
    std::uint64_t sent_at_tick = 0;
    std::set<ServerId> awaited{};
    QueryEntitiesResponse found{};
  };

  void advance(Query& query);

  ZoneContext& context_;
  /// By route.
  std::map<std::uint64_t, Query> queries_;
};

}  // namespace mayfly::detail
