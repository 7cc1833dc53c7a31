#include <mayfly/hosting.h>

#include <optional>

#include "game.mayfly.h"

namespace game::hosting_page {

mayfly::Result<mayfly::Identity> check_name(const mayfly::JoinRequest& request);
void spawn_npcs(mayfly::Server& server, int count);

int main(int argc, char** argv) {
  mayfly::Hosting hosting{{.description = "My game's server", .version = "1.4"}};
  int npcs = 6;
  hosting.settings().add("--npcs", npcs, "How many wander about", 0, 1000);
  if (const std::optional<int> status = hosting.parse(argc, argv)) return *status;
  hosting.options().server.authenticate = check_name;
  return hosting.run(game::schema(), [&](mayfly::Server& server) { spawn_npcs(server, npcs); });
}

}  // namespace game::hosting_page
