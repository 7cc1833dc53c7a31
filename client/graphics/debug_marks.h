#pragma once

#include <string>
#include <unordered_map>

#include "mayfly/debug.h"
#include "painter.h"

namespace mayfly::detail {

/// The part of the debug overlay that is drawn on entities.
class DebugMarks {
 public:
  DebugMarks(World& world, const GraphicsSystem& graphics)
      : world_(world), graphics_(graphics), painter_(graphics.renderer()) {}

  /// Must be called during an Update pass, while reactive components exist.
  void note_updates();
  void draw(const DebugOptions& shows, Seconds dt);

 private:
  void draw_colliders();
  void draw_velocities(Seconds dt);
  void draw_flashes(Seconds dt);
  void draw_labels(const DebugOptions& shows);
  void draw_shapes(const Constraint& constraint, const Transform* anchor, Plane plane);
  /// One line for each client that writes any of the entity's components.
  [[nodiscard]] std::vector<std::string> describe_writers(Entity entity) const;

  World& world_;
  const GraphicsSystem& graphics_;
  Painter painter_;
  /// The time since each entity's last update.
  std::unordered_map<Entity, Seconds> flashes_;
  struct VelocityEstimate {
    Vec2 position;
    Vec2 velocity;
  };
  /// Each entity's position and estimated velocity at the last Draw pass.
  std::unordered_map<Entity, VelocityEstimate> velocities_;
};

}  // namespace mayfly::detail
