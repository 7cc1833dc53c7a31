#pragma once

#include <map>
#include <optional>
#include <set>

#include "zone_context.h"

namespace mayfly::detail {

/// Finds an entity's owner, by asking all servers if there is no copy here.
class EntityFinder {
 public:
  explicit EntityFinder(ZoneContext& context) : context_(context) {}

  /// Empty until it is known: ask again in each tick. The server is 0 if none has the entity.
  std::optional<Location> find(std::uint64_t entity);
  /// The entity is no longer where it was found.
  void forget(std::uint64_t entity) { searches_.erase(entity); }
  void end_tick();

  void answer(ServerLink& link, const zone::Search& search);
  void apply(ServerId server, const zone::Search& found);

 private:
  struct Search {
    std::uint64_t id = 0;
    std::uint64_t started_at_tick = 0;
    TimePoint started{};
    std::set<ServerId> awaited{};
    std::optional<Location> found{};
    /// The entity may be in none of the answers and yet exist.
    bool is_inconclusive = false;
    bool has_reported_missing = false;
  };

  void start(std::uint64_t entity, Search& search);

  ZoneContext& context_;
  std::map<std::uint64_t, Search> searches_;
  std::uint64_t last_id_ = 0;
};

}  // namespace mayfly::detail
