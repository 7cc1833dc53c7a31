#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "shown_values.h"

namespace mayfly::detail {

/// Draws each child in its place on its drawn parent, and hides the jump when its parent changes.
class ShownChildren {
 public:
  ShownChildren(World& world, ShownValues& positions, ShownValues& rotations, ShownValues& links, Seconds smoothing)
      : world_(world), positions_(positions), rotations_(rotations), links_(links), glide_time_(2 * smoothing) {}

  /// Call it after drawing `links`, while the others still have the values of the last draw.
  void follow_links();
  /// Call it after drawing all three.
  void draw(Seconds dt);
  void clear();

 private:
  struct Child {
    /// Null for an entity that has left its parent, and is still gliding.
    Entity parent{};
    /// Set from a change of parent to the next draw().
    std::optional<WorldPose> leaves_from{};
    // What is left of the jump, at the start of the glide.
    Vec3 offset{};
    Quat turn{no_rotation};
    Seconds glide_left{};
    std::uint64_t drawn_in = 0;
  };

  [[nodiscard]] Entity drawn_parent(Entity entity) const;
  [[nodiscard]] std::optional<WorldPose> drawn_pose(Entity entity) const;
  void place(Entity entity, Child& child, Seconds dt);
  void start_glide(Entity entity, Child& child, const WorldPose& from, const WorldPose& to);
  void forget(Entity entity);

  World& world_;
  ShownValues& positions_;
  ShownValues& rotations_;
  ShownValues& links_;
  Seconds glide_time_;
  std::unordered_map<Entity, Child> children_;
  std::uint64_t draw_count_ = 0;
};

}  // namespace mayfly::detail
