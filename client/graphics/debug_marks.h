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

  /// Call it in an Update pass.
  void note_updates();
  void draw(const DebugOptions& shows, Seconds dt);

 private:
  void draw_colliders();
  void draw_velocities(Seconds dt);
  void draw_flashes(Seconds dt);
  void draw_labels(const DebugOptions& shows);
  void draw_shapes(const Constraint& constraint, const Transform* anchor, Plane plane);
  /// A line for each peer that writes any of it, other than the server.
  [[nodiscard]] std::vector<std::string> describe_writers(Entity entity) const;

  World& world_;
  const GraphicsSystem& graphics_;
  Painter painter_;
  /// The time since each entity's last update.
  std::unordered_map<Entity, Seconds> flashes_;
  struct Drift {
    Vec2 position;
    Vec2 velocity;
  };
  /// As of the last pass.
  std::unordered_map<Entity, Drift> drifts_;
};

}  // namespace mayfly::detail
