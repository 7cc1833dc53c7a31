#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>

#include "mayfly/history/world_history.h"
#include "mayfly/timeline/track.h"
#include "replication/remote_peer.h"

namespace mayfly::detail {

class TickProcessor;

/// The recent values of one component, as they were sent.
class ValueHistory {
 public:
  struct Change {
    /// 0 for a teleport.
    double distance = 0;
    /// The entity has gained the component, or has teleported.
    bool is_break = false;
  };

  /// `kept_ticks` is how far back sample() is exact.
  ValueHistory(Server& server, const StateType& type, RowTeleports teleports, double kept_ticks);

  /// Call it in each tick for each entity that is to keep its history. The entity may lack the component.
  Change record(Entity entity, bool must_snap);
  /// Drops the entities that record() has not been given in this tick.
  void drop_others();
  /// The most ticks by which a client has drawn a value later than its tick, for the sake of the value's writer.
  [[nodiscard]] double longest_lag() const { return longest_lag_; }

  /// False if the entity has no history, or lacked the component then. An entity is taken to have had its first values
  /// for ever.
  [[nodiscard]] bool sample(Entity entity, WorldHistory::Moment moment, void* value) const;

  // For an entity that moves to another server, which has recorded its copy for a while.
  [[nodiscard]] std::string save(Entity entity, double ticks) const;
  /// Returns false if this server's own history reaches as far back.
  bool restore(Entity entity, const std::string& bytes);

 private:
  struct Past {
    Track track;
    std::uint64_t recorded_at;
    // The entity lacked the component outside these ticks.
    double added_at;
    double removed_at;
    std::uint64_t first_tick;
  };

  /// The track that a client built from the updates that it was sent.
  [[nodiscard]] Track as_received(const Track& all, std::span<const SentUpdate> sent) const;

  World& world_;
  TickProcessor& processor_;
  StateCodec codec_;
  RowTeleports teleports_;
  double kept_ticks_;
  double longest_lag_ = 0;
  std::unordered_map<Entity, Past> pasts_;
  std::shared_ptr<void> scratch_;
  Row row_;
};

}  // namespace mayfly::detail
