#include <CLI/CLI.hpp>
#include <iostream>

#include "arena.mayfly.h"
#include "game_server.h"

int main(int argc, char** argv) {
  mayfly::ServerOptions options{.authenticate = arena::check_name};
  arena::MatchOptions match;
  double seconds = 0;

  CLI::App app{"The arena's dedicated server"};
  app.add_option("--listen", options.url, "Where to listen; port 0 takes any free one")->capture_default_str();
  app.add_option("--players", match.players, "Start the match once this many have joined")->capture_default_str();
  app.add_option("--seconds", seconds, "End the match after this long, and exit once all have left")
      ->check(CLI::PositiveNumber);
  app.add_option("--seed", match.seed, "For where players spawn")->capture_default_str();
  app.add_option("--npcs", match.npcs, "How many wander about")->capture_default_str()->check(CLI::Range(0, 100'000));
  app.add_flag_callback(
      "--dev", [&] { options.authenticate = arena::check_name_and_trust; },
      "Let any client be a worker; only for a machine or a network that you trust");
  CLI11_PARSE(app, argc, argv);
  match.length = mayfly::Seconds{seconds};

  mayfly::Server server{arena::schema(), options};
  arena::host_arena(server, match, std::cout << std::unitbuf);
  const mayfly::Result<> outcome = server.run();
  if (!outcome) std::cerr << outcome.error().message << '\n';
  return outcome ? 0 : 1;
}
