#include <mayfly/client.h>
#include <mayfly/rerun.h>
#include <mayfly/server.h>

#include <chrono>
#include <string>

#include "game.mayfly.h"

namespace game::capture_page {

using namespace std::chrono_literals;

void add_game_systems(mayfly::Scene& scene);
void set_up_game(mayfly::Server& server, const std::string& map);

mayfly::Result<> record(const std::string& git_hash) {
  mayfly::Server server{game::schema(), {.capture = {.file = "match.mayfly", .build_id = git_hash}}};
  return server.run();
}

mayfly::Result<> watch() {
  mayfly::Client client{game::schema(), {.url = "replay://match.mayfly"}};
  add_game_systems(client.scene());
  if (client.connect()) client.replay()->seek(90s);
  return client.run();
}

// Empty if today's code does all that the recorded server did.
std::string first_difference(const std::string& file) {
  const auto set_up = [](mayfly::Server& server, const auto& settings) { set_up_game(server, settings.at("map")); };
  const auto report = mayfly::testing::rerun(file, game::schema(), set_up);
  if (!report) return report.error().message;
  if (!report->divergence) return {};
  return mayfly::to_string(*report->divergence);  // "tick 7, entity 3, game.Health, current: 80 against 75"
}

}  // namespace game::capture_page
