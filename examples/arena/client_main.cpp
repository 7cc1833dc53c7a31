#include <mayfly/client.h>

#include <CLI/CLI.hpp>
#include <future>
#include <iostream>
#include <string>
#include <vector>

#include "arena.mayfly.h"
#include "bot.h"
#include "capture_flags.h"
#include "flags/exit_status.h"
#include "flags/flags.h"
#include "report.h"
#include "window/play.h"

namespace {

/// Returns the bot's report.
mayfly::Result<std::string> play(mayfly::ClientOptions options, const std::string& name, double speed) {
  options.join_payload = name;
  mayfly::Client client{arena::schema(), std::move(options)};
  const mayfly::CollisionSystem& walls = arena::add_walls(client.scene());
  const auto seed = static_cast<std::uint32_t>(std::hash<std::string>{}(name));
  arena::add_player_systems(client, arena::Bot(walls, seed), {walls, {}});
  const arena::Report& report = client.scene().add_system<arena::Report>(client);
  if (const mayfly::Result<> started = client.connect(); !started) return started.error();
  if (mayfly::Replay* replay = client.replay()) replay->set_speed(speed);
  if (const mayfly::Result<> outcome = client.run(); !outcome) return outcome.error();
  return report.text();
}

int run_bots(const mayfly::ClientOptions& options, const std::string& name, int bot_count, double speed) {
  std::vector<std::future<mayfly::Result<std::string>>> bots;
  for (int bot = 1; bot <= bot_count; ++bot) {
    bots.push_back(
        std::async(std::launch::async, play, options, bot_count > 1 ? name + "-" + std::to_string(bot) : name, speed));
  }
  int status = 0;
  for (auto& bot : bots) {
    const mayfly::Result<std::string> report = bot.get();
    if (report) {
      std::cout << *report;
    } else if (status == 0) {
      status = mayfly::detail::report(report.error());
    }
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  mayfly::ClientOptions options;
  arena::PlayOptions window;
  bool has_window = false;
  std::string name;
  int bot_count = 1;

  CLI::App app{"The arena in a window, or else bots that play until the match is over and then say what they saw"};
  app.add_option("url", options.url, "The server, or replay://FILE")->capture_default_str();
  app.add_option("--name", name, "The player's name: by default you or bot. Several bots are numbered");
  app.add_option("--bots", bot_count, "How many to run")->capture_default_str()->check(CLI::Range(1, 200));
  arena::add_capture_flags(app, options.capture);
  app.get_option("--capture")->excludes("--bots");
  app.add_flag("--window", has_window, "Play with the keyboard and the mouse, or watch a capture")->excludes("--bots");
  app.add_option("--screenshot", window.screenshot, "Open a window, save a frame to this BMP file, and exit")
      ->excludes("--bots");
  app.add_flag("--debug", window.debug, "Start the window with the debug overlay, which F3 switches");
  app.add_option("--font", window.font, "The window's TrueType file")->capture_default_str();
  app.add_option("--at", window.paused_at, "Start the window's replay paused, this many seconds in")
      ->check(mayfly::flags::number_from("0", "1e9"));
  app.add_option("--speed", window.speed, "Of a replay")
      ->capture_default_str()
      ->check(mayfly::flags::number_from("0.01", "1000"));
  app.add_option("--as", options.replay_as, "Replay a server's capture as this player saw it");
  mayfly::flags::add_duration(app, "--reconnect-for", options.reconnect_for, "Seconds to try for when the link dies");
  mayfly::flags::add_client_flags(app, options);
  const auto refuse = [&app](const CLI::Error& error) {
    return app.exit(error) == 0 ? 0 : mayfly::detail::usage_status;
  };
  try {
    mayfly::flags::parse(app, argc, argv);
  } catch (const CLI::ParseError& error) {
    return refuse(error);
  }
  if (options.url.starts_with("replay://") && !options.capture.file.empty()) {
    return refuse(CLI::ValidationError("--capture", "a replay cannot be captured: mayfly cut copies a part of one"));
  }

  if (bot_count > 1 && !options.token.empty())
    return refuse(CLI::ValidationError("--bots", "a token is for one player"));

  if (app.count("--screenshot") != 0 && window.screenshot.empty())
    return refuse(CLI::ValidationError("--screenshot", "needs the name of a file"));
  has_window = has_window || !window.screenshot.empty();
  if (window.paused_at && (!has_window || !options.url.starts_with("replay://")))
    return refuse(CLI::ValidationError("--at", "needs a replay:// URL, and --window or --screenshot"));

  if (name.empty()) name = has_window ? "you" : "bot";
  if (!has_window) return run_bots(options, name, bot_count, window.speed);
  options.join_payload = name;
  const mayfly::Result<> outcome = arena::play_in_window(options, window);
  return outcome ? 0 : mayfly::detail::report(outcome.error());
}
