#pragma once

#include <span>
#include <vector>

#include "mayfly/graphics.h"

namespace mayfly::detail {

/// From an entity's units to pixels.
Transform seen_by(const GraphicsSystem& graphics, const Transform& transform);

/// Whether any of a drawing may be on a screen of this size. It errs towards yes, but not for what is not a number.
bool may_show(const Drawing& drawing, const Transform& placement, Vec2 screen);

/// Turns drawings into a renderer's few calls.
class Painter {
 public:
  explicit Painter(Renderer& renderer) : renderer_(renderer) {}

  /// `placement` takes the drawing's units to pixels. What is off the screen is skipped.
  void paint(const Drawing& drawing, const Transform& placement = {}, float opacity = 1);
  /// In pixels.
  void stroke(Vec2 from, Vec2 to, double width, Color color);

 private:
  void trace(const Drawing& drawing, const Transform& placement);

  Renderer& renderer_;
  std::vector<Vec2> outline_;
};

}  // namespace mayfly::detail
