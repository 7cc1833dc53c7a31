#pragma once

#include <map>
#include <vector>

#include "claims.h"
#include "entity_finder.h"
#include "pending_call.h"

namespace mayfly::detail {

/// Pulls entities to this server: for BringTogether, and for a key that is being loaded.
class Gatherer {
 public:
  Gatherer(ZoneContext& context, EntityFinder& finder, Claims& claims)
      : context_(context), finder_(finder), claims_(claims) {}

  void add(PendingCall call);
  /// The store calls it again for as long as it needs the entity.
  void pull_for_key(std::uint64_t entity);
  /// Call it once in a tick, after the arrivals.
  void pump();

 private:
  struct Gathering {
    PendingCall call;
    BringTogetherRequest request;
    Claims::Rank rank;
  };
  enum class Progress : std::uint8_t { Here, Awaited, Missing };

  Progress pull(std::uint64_t entity, Claims::Rank rank);
  /// Returns whether it has ended.
  bool advance(const Gathering& gathering);

  ZoneContext& context_;
  EntityFinder& finder_;
  Claims& claims_;
  std::vector<Gathering> gatherings_;
  /// The tick since which each is wanted, and when it was last asked for.
  std::map<std::uint64_t, std::pair<std::uint64_t, TimePoint>> keyed_;
};

}  // namespace mayfly::detail
