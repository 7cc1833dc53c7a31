#include "rerun.h"

#include <sstream>

#include "arena.mayfly.h"

namespace arena {

std::map<std::string, std::string> settings_of(const MatchOptions& options) {
  std::ostringstream seconds;
  seconds.precision(17);
  seconds << options.length.count();
  return {
      {"players", std::to_string(options.players)}, {"seconds", seconds.str()}, {"npcs", std::to_string(options.npcs)}};
}

mayfly::Result<mayfly::testing::RerunReport> rerun(const std::string& file, int damage) {
  std::ostream no_commentary(nullptr);
  return mayfly::testing::rerun(file, schema(),
                                [&](mayfly::Server& server, std::map<std::string, std::string> settings) {
                                  MatchOptions options{.damage = damage};
                                  double seconds = 0;
                                  std::istringstream(settings["players"]) >> options.players;
                                  std::istringstream(settings["seconds"]) >> seconds;
                                  std::istringstream(settings["npcs"]) >> options.npcs;
                                  options.length = mayfly::Seconds{seconds};
                                  host_arena(server, options, no_commentary);
                                });
}

}  // namespace arena
