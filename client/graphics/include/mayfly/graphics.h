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

/// An image around its centre. A negative size or scale mirrors it.
struct Sprite {
  Texture texture{};
  Vec2 size{};
  TextureRegion region{};
};

/// One line of UTF-8. It stays upright.
struct Text {
  std::string text{};
  double size{16};
  /// 0 starts at the place, 0.5 is centred on it, and 1 ends there.
  double align{0.5};
};

/// One thing to draw, in the units of its entity's Transform.
struct Drawing {
  std::variant<Circle, Rect, Polygon, Line, Sprite, Text> form{};
  Color color{1, 1, 1, 1};
  Vec2 offset{};
  /// Draws only the edge of a circle, a box or a polygon, this wide.
  double outline{};
};

/// A local component. It needs a Transform.
struct Graphics {
  /// From back to front.
  std::vector<Drawing> drawings{};
  /// Higher layers cover lower ones. Within one, the order is by entity handle.
  double z{};
  float opacity{1};
  bool visible{true};
  /// The Transform is in pixels from the top left, and the entity covers all that is in the world.
  bool on_screen{};
};

struct Camera {
  /// What is in the middle of the screen.
  Vec2 position{};
  /// Pixels to a unit.
  double zoom{1};
  double rotation{};
};

struct GraphicsOptions {
  Color background{0, 0, 0, 1};
  /// Draw systems that move things and the camera run before it, and those that draw over it after.
  double priority{priority::lower};
};

/// Where an entity with a Transform is shown in this Draw pass, for a camera to follow. One with Motion is blended
/// between its last two frames, unless a Draw system has moved it.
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
