#include <CLI/CLI.hpp>
#include <iostream>

#include "arena.mayfly.h"
#include "capture_flags.h"
#include "game_server.h"
#include "rerun.h"

namespace {

int rerun(const std::string& file, int damage) {
  const auto report = arena::rerun(file, damage);
  if (!report) {
    std::cerr << report.error().message << '\n';
    return 2;
  }
  if (report->divergence) {
    std::cout << "the capture and this run diverge at " << to_string(*report->divergence) << '\n';
    return 1;
  }
  std::cout << "no divergence in " << report->ticks << " ticks\n";
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  mayfly::ServerOptions options{.authenticate = arena::check_name};
  arena::MatchOptions match;
  double seconds = 0;
  std::string capture_to_rerun;

  CLI::App app{"The arena's dedicated server"};
  app.add_option("--listen", options.url, "Where to listen; port 0 takes any free one")->capture_default_str();
  app.add_option("--players", match.players, "Start the match once this many have joined")->capture_default_str();
  app.add_option("--seconds", seconds, "End the match after this long, and exit once all have left")
      ->check(CLI::PositiveNumber);
  app.add_option("--seed", options.seed, "For where players spawn; random by default");
  app.add_option("--damage", match.damage, "Of a shot")->capture_default_str()->check(CLI::Range(1, 100));
  arena::add_capture_flags(app, options.capture);
  const CLI::Option* rerunning =
      app.add_option("--rerun", capture_to_rerun,
                     "Run a capture's inputs against this code and --damage: exit 1 if they diverge")
          ->excludes("--capture");
  app.add_option("--npcs", match.npcs, "How many wander about")->capture_default_str()->check(CLI::Range(0, 100'000));
  app.add_flag_callback(
      "--dev", [&] { options.authenticate = arena::check_name_and_trust; },
      "Let any client be a worker; only for a machine or a network that you trust");
  CLI11_PARSE(app, argc, argv);
  if (*rerunning) return rerun(capture_to_rerun, match.damage);
  match.length = mayfly::Seconds{seconds};
  options.capture.settings = arena::settings_of(match);

  mayfly::Server server{arena::schema(), options};
  arena::host_arena(server, match, std::cout << std::unitbuf);
  const mayfly::Result<> outcome = server.run();
  if (!outcome) std::cerr << outcome.error().message << '\n';
  return outcome ? 0 : 1;
}
