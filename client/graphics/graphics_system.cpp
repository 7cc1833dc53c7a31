#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <numbers>
#include <optional>
#include <tuple>

#include "mayfly/gameplay/motion.h"
#include "mayfly/graphics.h"
#include "mayfly/interpolation/interpolated.h"
#include "painter.h"

namespace mayfly {
namespace detail {

/// The Transform at the start and at the end of a frame. as_drawn() may read it from another shared library.
struct FrameTransforms {
  std::uint64_t frame;
  Transform before;
  std::optional<Transform> after{};
};

}  // namespace detail

using detail::FrameTransforms;

Transform as_drawn(const World& world, Entity entity, const Frame& frame) {
  const auto& now = world.get<Transform>(entity);
  const auto* stride = world.find<FrameTransforms>(entity);
  // A Transform that a Draw system has set is drawn as it is, without interpolation.
  if (stride == nullptr || stride->frame + 1 != frame.number || stride->after != now) return now;
  const Transform& before = stride->before;
  const double turn = std::remainder(now.rotation - before.rotation, 2 * std::numbers::pi);
  return {glm::mix(before.position, now.position, frame.alpha), before.rotation + turn * frame.alpha,
          glm::mix(before.scale, now.scale, frame.alpha)};
}

GraphicsSystem::GraphicsSystem(Scene& scene, Renderer& renderer, GraphicsOptions options)
    : System({.type = SystemType::Draw, .priority = options.priority}),
      renderer_(renderer),
      background_(options.background),
      frame_starts_(scene.on<UpdateFrame>([&world = scene.world()](const Frame& frame) {
        for (auto [entity, transform] : world.query<Transform, With<Motion>, With<Graphics>>()) {
          world.add(entity, FrameTransforms{frame.number, transform});
        }
      })),
      drawing_starts_(scene.on<RenderScene>([&world = scene.world()](const Frame& /*frame*/) {
        for (auto [entity, stride, transform] : world.query<Write<FrameTransforms>, Transform>()) {
          if (!stride.after) stride.after = transform;
        }
      })) {}

Vec2 GraphicsSystem::to_screen(Vec2 in_world) const {
  return rotated(in_world - camera.position, -camera.rotation) * camera.zoom + renderer_.size() / 2.0;
}

Vec2 GraphicsSystem::to_world(Vec2 on_screen) const {
  return rotated((on_screen - renderer_.size() / 2.0) / camera.zoom, camera.rotation) + camera.position;
}

void GraphicsSystem::update(World& world, const Frame& frame) {
  const Vec2 screen = renderer_.size();
  visible_.clear();
  const auto consider = [&](Entity entity, const Graphics& graphics) {
    if (!graphics.visible || graphics.opacity <= 0) return;
    Transform placement = as_drawn(world, entity, frame);
    if (!graphics.on_screen) placement = detail::seen_by(*this, placement);
    const auto may_show = [&](const Drawing& drawing) { return detail::may_show(drawing, placement, screen); };
    if (std::ranges::any_of(graphics.drawings, may_show)) visible_.push_back({entity, &graphics, placement});
  };
  for (auto [entity, graphics] : world.query<Graphics, With<Transform>>()) consider(entity, graphics);
  // A removed entity is drawn until the view reaches its removal.
  for (auto [entity, graphics] : world.query<Graphics, With<Transform>, With<Interpolated<Position>>>()) {
    if (!world.alive(entity)) consider(entity, graphics);
  }
  std::ranges::sort(visible_, {}, [](const Visible& item) {
    return std::tuple(item.graphics->on_screen, std::isnan(item.graphics->z) ? 0 : item.graphics->z, item.entity);
  });

  renderer_.clear(background_);
  detail::Painter painter(renderer_);
  for (const auto& [entity, graphics, placement] : visible_) {
    for (const Drawing& drawing : graphics->drawings) painter.paint(drawing, placement, graphics->opacity);
  }
}

void GraphicsSystem::postupdate(World& /*world*/, const Frame& /*frame*/) { renderer_.present(); }

}  // namespace mayfly
