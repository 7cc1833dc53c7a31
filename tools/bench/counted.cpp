#include <mayfly/testing.h>

#include <vector>

#include "expected_state.h"
#include "figures.h"
#include "runs.h"
#include "stage.h"

namespace bench {
namespace {

void run_server_frame(mayfly::Server& server, Stage& stage, int tick) {
  server.begin_frame();
  stage.assign(tick);
  server.end_frame();
}

std::uint64_t run_client_frame(mayfly::Client& client) {
  client.begin_frame();
  const std::uint64_t updates = read_updates(client.world(), 0);
  client.end_frame();
  return updates;
}

}  // namespace

// Callgrind is told to count inside one of these, by name.
[[gnu::noinline]] void counted_server(mayfly::Server& server, Stage& stage, int tick) {
  run_server_frame(server, stage, tick);
}
[[gnu::noinline]] std::uint64_t counted_client(mayfly::Client& client) { return run_client_frame(client); }

bool run_counted(const Scenario& scenario) {
  mayfly::testing::Rig rig(schema(), Stage::options_for(scenario));
  Stage stage(scenario, rig.server());
  const mayfly::Subscription welcoming = rig.server().scene().on<mayfly::UpdateFrame>(
      [&](const mayfly::UpdateFrame& /*frame*/) { stage.welcome_clients(); });
  std::vector<mayfly::Client*> clients;
  while (std::ssize(clients) < scenario.clients)
    clients.push_back(&rig.add_client({.join_payload = std::to_string(clients.size())}));
  const bool have_joined = rig.run_until([&] { return std::ranges::all_of(clients, &mayfly::Client::synchronized); });

  std::uint64_t updates = 0;
  for (int tick = 0; tick < scenario.all_ticks(); ++tick) {
    const bool is_counted = tick >= warm_up_ticks;
    stage.simulate(tick);
    is_counted ? counted_server(rig.server(), stage, tick) : run_server_frame(rig.server(), stage, tick);
    for (mayfly::Client* client : clients)
      is_counted ? void(updates += counted_client(*client)) : void(run_client_frame(*client));
  }

  const ExpectedState truth(scenario);
  bool verified = have_joined;
  for (int client = 0; client < scenario.clients; ++client)
    verified = verified && truth.is_held_by(clients[client]->world(), client);
  Figures figures(scenario.name);
  figures.add("updates", updates);
  return figures.print(verified);
}

}  // namespace bench
