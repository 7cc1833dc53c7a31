#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "mayfly/history/world_history.h"
#include "mayfly/hitbox.h"

namespace mayfly {

class RewindSystem;

struct HitFilter {
  /// Hitboxes whose category shares a bit with this count.
  std::uint32_t mask{~0U};
  /// This entity and its descendants do not count. It is usually the shooter.
  Entity ignore{};
};

/// The hitboxes as one client saw them. Use it only in the frame that made it.
class Rewind {
 public:
  /// The nearest hit on the way from `from` to `to`.
  [[nodiscard]] std::optional<Hit> cast_ray(const Position& from, const Position& to,
                                            const HitFilter& filter = {}) const;
  // These return entities by ascending id.
  [[nodiscard]] std::vector<Entity> overlap_sphere(const Position& center, double radius,
                                                   const HitFilter& filter = {}) const;
  /// `size` is from face to face.
  [[nodiscard]] std::vector<Entity> overlap_box(const WorldPose& box, const Vec3& size,
                                                const HitFilter& filter = {}) const;

  /// Empty for an entity with no history.
  [[nodiscard]] std::optional<WorldPose> pose_of(Entity entity) const;
  /// The view tick, after it was bounded.
  [[nodiscard]] double tick() const { return moment_.view_tick; }

 private:
  friend RewindSystem;

  struct Candidate {
    Entity entity;
    const Hitbox* hitbox;
    WorldPose pose;
  };

  Rewind(const RewindSystem& system, detail::WorldHistory::Moment moment) : system_(system), moment_(moment) {}

  /// The hitboxes that may come within `radius` of the segment.
  [[nodiscard]] std::vector<Candidate> find_near(const Position& from, const Position& to, double radius,
                                                 const HitFilter& filter) const;

  const RewindSystem& system_;
  detail::WorldHistory::Moment moment_;
};

/// A server system for lag compensation in 3D. It records the replicated entities that have a Hitbox.
class RewindSystem final : public System {
 public:
  explicit RewindSystem(Server& server, HistoryOptions<Position> options = {});

  /// The arguments are as for HistorySystem::at().
  [[nodiscard]] Rewind at(double view_tick, Entity connection = {}) const {
    return {*this, history_.moment_of(view_tick, connection)};
  }

 private:
  friend Rewind;

  [[nodiscard]] bool needs_server() const override { return true; }
  void list_entities(std::vector<Entity>& entities);

  Server& server_;
  /// Of the largest hitbox.
  double reach_ = 0;
  detail::WorldHistory history_;
};

}  // namespace mayfly
