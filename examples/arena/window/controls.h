#pragma once

#include <SDL_events.h>
#include <mayfly/graphics.h>

#include <set>

#include "player_systems.h"

namespace arena {

/// Turns the keyboard and the mouse into inputs, and snatches at the flag when the player runs into it.
class Controls final : public mayfly::System {
 public:
  explicit Controls(const mayfly::GraphicsSystem& graphics) : graphics_(graphics) {}

  void handle(const SDL_Event& event);
  Input take_input();

  void update(mayfly::World& world, const mayfly::Frame& frame) override;

 private:
  const mayfly::GraphicsSystem& graphics_;
  // Since the last input, so that a quick tap counts.
  std::set<SDL_Scancode> tapped_;
  bool has_clicked_ = false;
  bool wants_rocket_ = false;
  bool wants_to_board_ = false;
  mayfly::Seconds next_snatch_{};
};

}  // namespace arena
