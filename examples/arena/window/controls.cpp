#include "controls.h"

#include <utility>

namespace arena {

void Controls::handle(const SDL_Event& event) {
  if (event.type == SDL_KEYDOWN) tapped_.insert(event.key.keysym.scancode);
  if (event.type == SDL_MOUSEBUTTONDOWN && event.button.button == SDL_BUTTON_LEFT) has_clicked_ = true;
  if (event.type == SDL_MOUSEBUTTONDOWN && event.button.button == SDL_BUTTON_RIGHT) wants_rocket_ = true;
  if (event.type == SDL_KEYDOWN && event.key.repeat == 0 && event.key.keysym.scancode == SDL_SCANCODE_E)
    wants_to_board_ = true;
}

Input Controls::take_input() {
  const auto is_down = [tapped = std::exchange(tapped_, {}), held = SDL_GetKeyboardState(nullptr)](auto... keys) {
    return (... || (held[keys] != 0 || tapped.contains(keys)));
  };
  const mayfly::Vec2 run{is_down(SDL_SCANCODE_D, SDL_SCANCODE_RIGHT) - is_down(SDL_SCANCODE_A, SDL_SCANCODE_LEFT),
                         is_down(SDL_SCANCODE_S, SDL_SCANCODE_DOWN) - is_down(SDL_SCANCODE_W, SDL_SCANCODE_UP)};
  glm::ivec2 mouse{};
  const bool is_button_held = (SDL_GetMouseState(&mouse.x, &mouse.y) & SDL_BUTTON_LMASK) != 0;
  return {.run = to_vec3(run),
          .target = to_vec3(graphics_.to_world(mouse)),
          .fire = std::exchange(has_clicked_, false) || is_button_held || is_down(SDL_SCANCODE_SPACE),
          .launch = std::exchange(wants_rocket_, false) || is_down(SDL_SCANCODE_Q),
          .board = std::exchange(wants_to_board_, false)};
}

void Controls::update(mayfly::World& world, const mayfly::Frame& frame) {
  constexpr mayfly::Seconds between_snatches{0.1};
  for (auto [me, contacts] :
       world.query<mayfly::PreCollisions, mayfly::Authoritative<Steering>, mayfly::With<Health>>()) {
    for (const mayfly::Contact& contact : contacts) {
      const Flag* flag = world.find<Flag>(contact.other);
      if (flag == nullptr || flag->carrier == world.id_of(me) || frame.time < next_snatch_) continue;
      world.request<Snatch>(contact.other, {world.id_of(me)}, {.from = me});
      next_snatch_ = frame.time + between_snatches;
    }
  }
}

}  // namespace arena
