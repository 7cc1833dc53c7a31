#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "mayfly/server.h"
#include "mayfly/timeline/state_type.h"

namespace mayfly {

template <Component T>
struct HistoryOptions {
  /// The furthest back in time that any client's view tick may be.
  Seconds window{0.5};
  /// As in the clients' InterpolationOptions.
  Teleports<T> teleports{};
  /// How much further back a client's view tick may be than its link's measured delay explains. It covers the client's
  /// interpolation delay and its frame.
  Seconds allowance{0.1};
};

namespace detail {

/// The part of HistorySystem that does not depend on the game's types.
class WorldHistory {
 public:
  using ListEntities = std::function<void(std::vector<Entity>&)>;

  /// A moment on one client's screen.
  struct Moment {
    double view_tick;
    /// Null if the client is not known.
    Entity connection;
  };

  /// It records in every tick in which `system` is enabled. Throws UsageError for an option that is out of range.
  WorldHistory(Server& server, const System& system, const StateType& type, RowTeleports teleports, Seconds window,
               Seconds allowance, ListEntities list_entities);
  WorldHistory(const WorldHistory&) = delete;
  WorldHistory& operator=(const WorldHistory&) = delete;
  ~WorldHistory();

  /// Bounds a client's claim. A null `connection` means the sender of the input whose step is running, if any.
  [[nodiscard]] Moment moment_of(double view_tick, Entity connection) const;
  /// False if the entity has no history.
  [[nodiscard]] bool sample(Entity entity, Moment moment, void* value) const;

  // These are only for Position.
  [[nodiscard]] std::optional<WorldPose> pose_of(Entity entity, Moment moment) const;
  /// The furthest that an entity was then from its present Position, or from that of the entity that it is attached
  /// to, unless it is among list_jumpers().
  [[nodiscard]] double longest_move_since(Moment moment) const;
  /// Appends the entities that have lately teleported or changed parent.
  void list_jumpers(std::vector<Entity>& entities) const;
  /// Appends the descendants that have no Position, and take theirs through this entity.
  void list_attached(Entity entity, std::vector<Entity>& entities) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace detail
}  // namespace mayfly
