#pragma once

#include <mayfly/client.h>
#include <mayfly/graphics.h>
#include <mayfly/sdl.h>

#include "movement.h"

namespace arena {

/// Gives the arena's entities their Graphics, keeps them where the client shows them, and aims the camera.
mayfly::Result<> add_looks(mayfly::Client& client, mayfly::SdlWindow& window, mayfly::GraphicsSystem& graphics);

/// Shows the player's own shot without waiting for the server.
void show_shot(mayfly::World& world, mayfly::Vec2 from, mayfly::Vec2 to);

mayfly::Color color_of(const mayfly::World& world, mayfly::Entity player);

}  // namespace arena
