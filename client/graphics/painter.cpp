#include "painter.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <numbers>

namespace mayfly::detail {
namespace {

std::array<Vec2, 4> corners_of(Vec2 size, Vec2 offset, const Transform& placement) {
  std::array corners = Rect{size}.corners();
  for (Vec2& corner : corners) corner = placement.to_world(offset + corner);
  return corners;
}

/// The bounding radius of each form around its offset.
struct Reach {
  double operator()(const Circle& circle) const { return std::abs(circle.radius); }
  double operator()(const Rect& rect) const { return glm::length(rect.size) / 2; }
  double operator()(const Sprite& sprite) const { return glm::length(sprite.size) / 2; }
  double operator()(const Line& line) const { return glm::length(line.to) + std::abs(line.width); }
  /// An estimate: few glyphs are wider than `size` per byte of UTF-8.
  double operator()(const Text& text) const { return std::abs(text.size) * static_cast<double>(text.text.size() + 1); }
  double operator()(const Polygon& polygon) const {
    double farthest = 0;
    for (const Vec2 corner : polygon.corners()) farthest = std::max(farthest, glm::length(corner));
    return farthest;
  }
};

}  // namespace

Transform seen_by(const GraphicsSystem& graphics, const Transform& transform) {
  const Camera& camera = graphics.camera;
  return {graphics.to_screen(transform.position), transform.rotation - camera.rotation, transform.scale * camera.zoom};
}

bool may_show(const Drawing& drawing, const Transform& placement, Vec2 screen) {
  const double scale = std::max(std::abs(placement.scale.x), std::abs(placement.scale.y));
  const double reach = (std::visit(Reach{}, drawing.form) + std::abs(drawing.outline)) * scale;
  const Vec2 outside = glm::abs(placement.to_world(drawing.offset) - screen / 2.0) - screen / 2.0;
  return std::isfinite(reach) && outside.x <= reach && outside.y <= reach;
}

void Painter::paint(const Drawing& drawing, const Transform& placement, float opacity) {
  if (!may_show(drawing, placement, renderer_.size())) return;
  const Color color = drawing.color * Color{1, 1, 1, opacity};
  const Vec2 origin = placement.to_world(drawing.offset);
  const double scale = placement.least_scale();
  if (const auto* text = std::get_if<Text>(&drawing.form)) {
    renderer_.draw_text(text->text, origin, text->size * scale, text->align, color);
  } else if (const auto* sprite = std::get_if<Sprite>(&drawing.form)) {
    renderer_.draw_image(sprite->texture, sprite->region, corners_of(sprite->size, drawing.offset, placement), color);
  } else if (const auto* line = std::get_if<Line>(&drawing.form)) {
    stroke(origin, placement.to_world(drawing.offset + line->to), line->width * scale, color);
  } else {
    trace(drawing, placement);
    if (drawing.outline <= 0) return renderer_.fill(outline_, color);
    for (std::size_t corner = 0; corner < outline_.size(); ++corner) {
      stroke(outline_[corner], outline_[(corner + 1) % outline_.size()], drawing.outline * scale, color);
    }
  }
}

void Painter::stroke(Vec2 from, Vec2 to, double width, Color color) {
  const double length = glm::distance(from, to);
  if (length == 0 || !std::isfinite(length)) return;
  // A line thinner than one pixel would flicker.
  const Vec2 aside = Vec2{from.y - to.y, to.x - from.x} * (std::max(width, 1.0) / 2 / length);
  renderer_.fill(std::array{from - aside, to - aside, to + aside, from + aside}, color);
}

void Painter::trace(const Drawing& drawing, const Transform& placement) {
  outline_.clear();
  if (const auto* circle = std::get_if<Circle>(&drawing.form)) {
    const double radius = std::abs(circle->radius) * placement.least_scale();
    // Enough segments to stay within a third of a pixel of the circle.
    const int count = static_cast<int>(std::clamp(4 * std::sqrt(radius), 8.0, 256.0));
    const Vec2 centre = placement.to_world(drawing.offset);
    for (int corner = 0; corner < count; ++corner) {
      outline_.push_back(centre + rotated({radius, 0}, 2 * std::numbers::pi * corner / count));
    }
  } else if (const auto* rect = std::get_if<Rect>(&drawing.form)) {
    const std::array corners = corners_of(rect->size, drawing.offset, placement);
    outline_.assign(corners.begin(), corners.end());
  } else {
    for (const Vec2 corner : std::get<Polygon>(drawing.form).corners()) {
      outline_.push_back(placement.to_world(drawing.offset + corner));
    }
  }
}

}  // namespace mayfly::detail
