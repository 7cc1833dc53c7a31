#include "timeline.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

namespace arena {

using mayfly::rgb;
using mayfly::Seconds;
using mayfly::Vec2;

namespace {

void press(mayfly::Replay& replay, SDL_Keycode key) {
  switch (key) {
    case SDLK_SPACE:
      return replay.paused() ? replay.resume() : replay.pause();
    case SDLK_LEFT:
    case SDLK_RIGHT:
      return replay.seek(replay.time() + Seconds{key == SDLK_LEFT ? -5 : 5});
    case SDLK_HOME:
      return replay.seek(Seconds{});
    case SDLK_COMMA:
    case SDLK_PERIOD:
      return replay.step(key == SDLK_COMMA ? -1 : 1);
    case SDLK_UP:
    case SDLK_DOWN:
      return replay.set_speed(std::clamp(replay.speed() * (key == SDLK_UP ? 2 : 0.5), 0.125, 16.0));
    default:
      return;
  }
}

}  // namespace

void Timeline::handle(const SDL_Event& event) {
  mayfly::Replay* replay = client_.replay();
  if (replay == nullptr) return;
  if (event.type == SDL_KEYDOWN) press(*replay, event.key.keysym.sym);
  if (event.type == SDL_MOUSEBUTTONDOWN) point_at(*replay, {event.button.x, event.button.y});
  if (event.type == SDL_MOUSEMOTION && event.motion.state != 0) point_at(*replay, {event.motion.x, event.motion.y});
}

void Timeline::point_at(mayfly::Replay& replay, Vec2 mouse) const {
  if (mouse.y > start().y - margin && length() > 0) replay.seek(replay.duration() * ((mouse.x - margin) / length()));
}

void Timeline::update(mayfly::World& world, const mayfly::Frame& /*frame*/) {
  auto& drawings = world.write<mayfly::Graphics>(entity_).drawings = {};
  const mayfly::Replay* replay = client_.replay();
  if (replay == nullptr) return;
  const auto way_to = [&](Seconds time) {
    return Vec2{length() * (time / std::max(replay->duration(), Seconds{1e-9})), 0};
  };
  const std::string caption =
      fmt::format("{:.1f} of {:.1f} s   tick {}   {}x{}", replay->time().count(), replay->duration().count(),
                  client_.server_tick(), replay->speed(), replay->paused() ? "   paused" : "");
  drawings = {{mayfly::Line{{length(), 0}, 6}, rgb(0x37474F), start()},
              {mayfly::Line{way_to(replay->time()), 6}, rgb(0x29B6F6), start()},
              {mayfly::Circle{8}, rgb(0xFFFFFF), start() + way_to(replay->time())},
              {mayfly::Text{caption, 15, 0}, rgb(0xFFFFFF), start() - Vec2{0, 22}}};
  for (const mayfly::Mark& mark : replay->marks()) {
    drawings.push_back({mayfly::Rect{{2, 14}}, rgb(0xFFD740), start() + way_to(mark.time)});
  }
}

}  // namespace arena
