#include <mayfly/hosting.h>

#include <iostream>

#include "arena.mayfly.h"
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
  mayfly::Hosting hosting{{.description = "The arena's dedicated server", .version = "arena " ARENA_VERSION}};
  arena::MatchOptions match;
  mayfly::Duration length{};
  std::string capture_to_rerun;

  mayfly::Settings& settings = hosting.settings();
  settings.add("--players", match.players, "Start the match once this many have joined");
  settings.add("--seconds", length, "End the match after this long, and exit once all have left");
  settings.add("--damage", match.damage, "Of a shot", 1, 100);
  settings.add("--npcs", match.npcs, "How many wander about", 0, 100'000);
  settings.add("--rerun", capture_to_rerun,
               "Run a capture's inputs against this code and --damage: exit 1 if they diverge");
  if (const std::optional<int> status = hosting.parse(argc, argv)) return *status;
  if (!capture_to_rerun.empty()) return rerun(capture_to_rerun, match.damage);

  match.length = length;
  mayfly::ServerOptions& options = hosting.options().server;
  options.authenticate = hosting.options().dev ? arena::check_name_and_trust : arena::check_name;
  options.capture.settings = arena::settings_of(match);
  return hosting.run(arena::schema(),
                     [&](mayfly::Server& server) { arena::host_arena(server, match, std::cout << std::unitbuf); });
}
