#pragma once

#include <span>
#include <vector>

#include "mayfly/graphics.h"

namespace mayfly::detail {

/// Applies the camera, giving a transform from the entity's units to pixels.
Transform seen_by(const GraphicsSystem& graphics, const Transform& transform);

/// A conservative culling test: false only if the drawing is certainly off screen, or is NaN or infinite.
bool may_show(const Drawing& drawing, const Transform& placement, Vec2 screen);

/// Turns drawings into Renderer calls.
class Painter {
 public:
  explicit Painter(Renderer& renderer) : renderer_(renderer) {}

  /// `placement` maps the drawing's units to pixels. Off-screen drawings are skipped.
  void paint(const Drawing& drawing, const Transform& placement = {}, float opacity = 1);
  /// In pixels.
  void stroke(Vec2 from, Vec2 to, double width, Color color);

 private:
  void trace(const Drawing& drawing, const Transform& placement);

  Renderer& renderer_;
  std::vector<Vec2> outline_;
};

}  // namespace mayfly::detail
