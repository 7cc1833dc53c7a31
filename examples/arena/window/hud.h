#pragma once

#include <mayfly/client.h>
#include <mayfly/graphics.h>

namespace arena {

/// Shows the score, the keys, and what the player is waiting for.
class Hud final : public mayfly::System {
 public:
  Hud(mayfly::Client& client, const mayfly::Renderer& renderer)
      : System({.type = mayfly::SystemType::Draw}),
        client_(client),
        renderer_(renderer),
        entity_(client.world().create_local(mayfly::Transform{}, mayfly::Graphics{.on_screen = true})) {}

  void update(mayfly::World& world, const mayfly::Frame& frame) override;

 private:
  [[nodiscard]] const char* status(const mayfly::World& world) const;

  mayfly::Client& client_;
  const mayfly::Renderer& renderer_;
  mayfly::Entity entity_;
};

}  // namespace arena
