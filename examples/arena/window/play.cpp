#include "play.h"

#include <mayfly/debug.h>
#include <mayfly/sdl.h>

#include "controls.h"
#include "hud.h"
#include "looks.h"
#include "timeline.h"

namespace arena {
namespace {

/// Set once it is time to leave.
using Outcome = std::optional<mayfly::Result<>>;

class Screenshot final : public mayfly::System {
 public:
  Screenshot(mayfly::Client& client, const mayfly::SdlWindow& window, std::string file, Outcome& outcome)
      : System({.type = mayfly::SystemType::Draw, .priority = mayfly::priority::lowest}),
        client_(client),
        window_(window),
        file_(std::move(file)),
        outcome_(outcome) {}

  void update(mayfly::World& /*world*/, const mayfly::Frame& frame) override {
    // Long enough for the player to spawn and for the debug graphs to have data.
    constexpr mayfly::Seconds settling_time{1};
    if (client_.synchronized() || client_.replay() != nullptr) waited_ += frame.dt;
    if (waited_ >= settling_time) outcome_ = window_.save_screenshot(file_);
  }

 private:
  mayfly::Client& client_;
  const mayfly::SdlWindow& window_;
  std::string file_;
  Outcome& outcome_;
  mayfly::Seconds waited_{};
};

Controls& add_player(mayfly::Client& client, const mayfly::GraphicsSystem& graphics) {
  auto& controls = client.scene().add_system<Controls>(graphics);
  const mayfly::CollisionSystem& walls = add_walls(client.scene());
  const auto pilot = [&controls](mayfly::World& /*world*/, mayfly::Entity /*me*/) { return controls.take_input(); };
  const auto fire = [&walls](mayfly::World& world, const mayfly::Ray& shot, double /*view_tick*/) {
    show_shot(world, shot.from, follow_shot(world, walls, shot, std::bind_front(shown_at, std::cref(world))).point);
  };
  add_player_systems(client, pilot, {walls, fire});
  return controls;
}

void set_up_replay(mayfly::Replay& replay, const PlayOptions& options) {
  replay.set_pause_at_end(true);
  replay.set_speed(options.speed);
  if (!options.paused_at) return;
  replay.pause();
  replay.seek(mayfly::Seconds{*options.paused_at});
}

void notice_end(mayfly::Client& client, bool wants_screenshot, Outcome& outcome) {
  const auto* end = client.world().find<mayfly::Disconnected>(client.world().connection());
  if (end == nullptr || client.state() != mayfly::ClientState::Disconnected) return;
  const bool is_orderly = end->reason == mayfly::DisconnectReason::ServerShutDown && !wants_screenshot;
  outcome = is_orderly ? mayfly::Result<>{}
                       : mayfly::Error{mayfly::ErrorCode::ConnectionLost, "disconnected: " + end->message};
}

}  // namespace

mayfly::Result<> play_in_window(mayfly::ClientOptions client_options, const PlayOptions& options) {
  const bool wants_screenshot = !options.screenshot.empty();
  const auto opened =
      mayfly::SdlWindow::open({.title = "Mayfly arena", .font = options.font, .may_be_unseen = wants_screenshot});
  if (!opened) return opened.error();
  mayfly::SdlWindow& window = **opened;
  Outcome outcome;
  mayfly::Client client{schema(), std::move(client_options)};
  mayfly::Scene& scene = client.scene();

  auto& graphics =
      scene.add_system<mayfly::GraphicsSystem>(scene, window, mayfly::GraphicsOptions{mayfly::rgb(0x10161C)});
  auto& debug = scene.add_system<mayfly::DebugSystem>(client, graphics);
  debug.set_enabled(options.debug);
  if (mayfly::Result<> added = add_looks(client, window, graphics); !added) return added;
  Controls& controls = add_player(client, graphics);
  scene.add_system<Hud>(client, window);
  auto& timeline = scene.add_system<Timeline>(client, window);

  if (wants_screenshot) scene.add_system<Screenshot>(client, window, options.screenshot, outcome);
  const mayfly::Subscription watch = scene.on<mayfly::UpdateFrame>(
      [&](const mayfly::Frame& /*frame*/) { notice_end(client, wants_screenshot, outcome); });

  if (mayfly::Result<> started = client.connect(); !started) return started;
  if (mayfly::Replay* replay = client.replay()) set_up_replay(*replay, options);
  // Client::run() would draw only as often as it runs a frame.
  while (!outcome) {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
      const SDL_Keycode key = event.type == SDL_KEYDOWN && event.key.repeat == 0 ? event.key.keysym.sym : SDLK_UNKNOWN;
      if (event.type == SDL_QUIT || key == SDLK_ESCAPE) return {};
      if (key == SDLK_F3) debug.set_enabled(!debug.enabled());
      controls.handle(event);
      timeline.handle(event);
    }
    client.step();
    client.wait(std::chrono::milliseconds{3});
  }
  return *outcome;
}

}  // namespace arena
