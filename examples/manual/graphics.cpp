#include <mayfly/client.h>
#include <mayfly/debug.h>
#include <mayfly/graphics.h>
#include <mayfly/sdl.h>

#include "game.mayfly.h"

namespace game::graphics_page {

mayfly::Result<> play() {
  const auto window = mayfly::SdlWindow::open({.title = "My game", .font = "assets/font.ttf"});
  if (!window) return window.error();

  mayfly::Client client{game::schema()};
  auto& graphics = client.scene().add_system<mayfly::GraphicsSystem>(client.scene(), **window);
  graphics.camera = {.position = {0, 0}, .zoom = 24};

  const mayfly::Drawing hull{.form = mayfly::Circle{0.7}, .color = mayfly::rgb(0x29B6F6)};
  const mayfly::Drawing label{.form = mayfly::Text{"Ann", 0.6}, .offset = {0, -1.5}};
  client.world().create_local(mayfly::Transform{}, mayfly::Graphics{.drawings = {hull, label}});
  return client.run();
}

void add_overlay(mayfly::Client& client, const mayfly::GraphicsSystem& graphics, bool is_visible) {
  auto& debug = client.scene().add_system<mayfly::DebugSystem>(client, graphics);
  debug.set_enabled(is_visible);
  debug.shows.ids = false;
}

}  // namespace game::graphics_page
