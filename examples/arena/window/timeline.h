#pragma once

#include <SDL_events.h>
#include <mayfly/client.h>
#include <mayfly/graphics.h>

namespace arena {

/// During a replay, draws the timeline and handles its keyboard and mouse controls.
class Timeline final : public mayfly::System {
 public:
  Timeline(mayfly::Client& client, const mayfly::Renderer& renderer)
      : System({.type = mayfly::SystemType::Draw}),
        client_(client),
        renderer_(renderer),
        entity_(client.world().create_local(mayfly::Transform{}, mayfly::Graphics{.on_screen = true})) {}

  void handle(const SDL_Event& event);
  void update(mayfly::World& world, const mayfly::Frame& frame) override;

 private:
  static constexpr double margin = 40;

  [[nodiscard]] mayfly::Vec2 start() const { return {margin, renderer_.size().y - margin}; }
  [[nodiscard]] double length() const { return renderer_.size().x - 2 * margin; }
  void point_at(mayfly::Replay& replay, mayfly::Vec2 mouse) const;

  mayfly::Client& client_;
  const mayfly::Renderer& renderer_;
  mayfly::Entity entity_;
};

}  // namespace arena
