#include <mayfly/client.h>

#include <CLI/CLI.hpp>
#include <future>
#include <iostream>
#include <string>
#include <vector>

#include "arena.mayfly.h"
#include "bot.h"
#include "capture_flags.h"
#include "flag_system.h"
#include "report.h"

namespace {

/// Returns the bot's report.
mayfly::Result<std::string> play(mayfly::ClientOptions options, const std::string& name, double speed) {
  options.join_payload = name;
  mayfly::Client client{arena::schema(), std::move(options)};
  client.scene().add_system<arena::Bot>(static_cast<std::uint32_t>(std::hash<std::string>{}(name)));
  client.scene().add_system<arena::FlagSystem>();
  const arena::Report& report = client.scene().add_system<arena::Report>(client);
  if (const mayfly::Result<> started = client.connect(); !started) return started.error();
  if (mayfly::Replay* replay = client.replay()) replay->set_speed(speed);
  if (const mayfly::Result<> outcome = client.run(); !outcome) return outcome.error();
  return report.text();
}

}  // namespace

int main(int argc, char** argv) {
  mayfly::ClientOptions options;
  double speed = 1;
  std::string name = "bot";
  int bot_count = 1;

  CLI::App app{"Bots that play in the arena until the match is over, and then say what they saw"};
  app.add_option("url", options.url, "The server, or replay://FILE")->capture_default_str();
  app.add_option("--name", name, "The player's name; several bots are numbered")->capture_default_str();
  app.add_option("--bots", bot_count, "How many to run")->capture_default_str()->check(CLI::Range(1, 200));
  arena::add_capture_flags(app, options.capture);
  app.get_option("--capture")->excludes("--bots");
  app.add_option("--speed", speed, "Of a replay")->capture_default_str()->check(CLI::Range(0.01, 1000.0));
  app.add_option("--as", options.replay_as, "Replay a server's capture as this player saw it");
  CLI11_PARSE(app, argc, argv);
  if (options.url.starts_with("replay://") && !options.capture.file.empty()) {
    return app.exit(CLI::ValidationError("--capture", "a replay cannot be captured: mayfly cut copies a part of one"));
  }

  std::vector<std::future<mayfly::Result<std::string>>> bots;
  for (int bot = 1; bot <= bot_count; ++bot) {
    bots.push_back(
        std::async(std::launch::async, play, options, bot_count > 1 ? name + "-" + std::to_string(bot) : name, speed));
  }
  bool failed = false;
  for (auto& bot : bots) {
    const mayfly::Result<std::string> report = bot.get();
    if (report) {
      std::cout << *report;
    } else if (!std::exchange(failed, true)) {
      std::cerr << report.error().message << '\n';
    }
  }
  return failed ? 1 : 0;
}
