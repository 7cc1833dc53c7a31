#pragma once

#include <cstddef>
#include <string>
#include <variant>
#include <vector>

#include "mayfly/frame/scene.h"
#include "mayfly/gameplay/figure.h"
#include "mayfly/renderer.h"

namespace mayfly {

struct Line {
  Vec2 to{};
  double width{1};
};

/// An image, centred on the drawing's position. A negative size or scale mirrors it.
struct Sprite {
  Texture texture{};
  Vec2 size{};
  TextureRegion region{};
};

/// One line of UTF-8 text. It is never rotated.
struct Text {
  std::string text{};
  double size{16};
  /// 0 is left-aligned, 0.5 is centred, and 1 is right-aligned.
  double align{0.5};
};

/// One thing to draw, in the units of its entity's Transform.
struct Drawing {
  std::variant<Circle, Rect, Polygon, Line, Sprite, Text> form{};
  Color color{1, 1, 1, 1};
  Vec2 offset{};
  /// If positive, draws only the outline of a Circle, Rect or Polygon, with this width.
  double outline{};
};

/// A local component. It needs a Transform.
struct Graphics {
  /// From back to front.
  std::vector<Drawing> drawings{};
  /// A higher z is drawn on top. Equal values are ordered by entity handle.
  double z{};
  float opacity{1};
  bool visible{true};
  /// Screen space: the Transform is in pixels from the top left, and the entity is drawn on top of the world.
  bool on_screen{};
};

struct Camera {
  /// The world position at the centre of the screen.
  Vec2 position{};
  /// Pixels per world unit.
  double zoom{1};
  double rotation{};
};

struct GraphicsOptions {
  Color background{0, 0, 0, 1};
  /// Draw systems that move entities or the camera should run before this priority, and overlays after it.
  double priority{priority::lower};
};

/// The Transform at which an entity is drawn in this Draw pass, for a camera to follow. An entity with Motion is
/// interpolated between its last two frames, unless a Draw system has moved it.
[[nodiscard]] Transform as_drawn(const World& world, Entity entity, const Frame& frame);

/// A Draw system that shows each Graphics at its Transform, and presents the frame in its postupdate. The renderer
/// must outlive it.
class GraphicsSystem final : public System {
 public:
  GraphicsSystem(Scene& scene, Renderer& renderer, GraphicsOptions options = {});

  Camera camera;

  [[nodiscard]] Renderer& renderer() const { return renderer_; }
  [[nodiscard]] Vec2 to_screen(Vec2 in_world) const;
  [[nodiscard]] Vec2 to_world(Vec2 on_screen) const;
  /// How many entities the latest pass did not cull.
  [[nodiscard]] std::size_t drawn_count() const { return visible_.size(); }

  void update(World& world, const Frame& frame) override;
  void postupdate(World& world, const Frame& frame) override;

 private:
  struct Visible {
    Entity entity;
    const Graphics* graphics;
    /// From the entity's units to pixels.
    Transform placement;
  };

  Renderer& renderer_;
  Color background_;
  std::vector<Visible> visible_;
  Subscription frame_starts_;
  Subscription drawing_starts_;
};

}  // namespace mayfly
