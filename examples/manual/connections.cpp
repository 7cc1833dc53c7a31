#include <mayfly/client.h>
#include <mayfly/players.h>
#include <mayfly/server.h>

#include <chrono>
#include <string>

#include "game.mayfly.h"

namespace game::connections_page {

using namespace std::chrono_literals;

bool is_known(const std::string& name);

mayfly::Result<> serve() {
  mayfly::Server server{game::schema(), {.url = "tcp://127.0.0.1:7777"}};
  return server.run();
}

mayfly::Result<> play() {
  mayfly::Client client{game::schema(), {.url = "tcp://127.0.0.1:7777", .join_payload = "ann"}};
  return client.run();
}

void check_names(mayfly::ServerOptions& options) {
  options.authenticate = [](const mayfly::JoinRequest& request) -> mayfly::Result<mayfly::Identity> {
    if (!is_known(request.payload)) return mayfly::Error{mayfly::ErrorCode::PermissionDenied, "who are you?"};
    return mayfly::Identity{.name = request.payload, .attributes = {"team:red"}};
  };
}

mayfly::Entity spawn_player(mayfly::World& world, mayfly::Entity connection, const mayfly::Identity& identity) {
  const mayfly::Entity player = world.spawn(Player{.name = identity.name}, mayfly::Position{}, Steering{});
  world.assign_authority<Steering>(player, connection);
  return player;
}

void add_players(mayfly::Server& server) { server.scene().add_system<mayfly::PlayerSystem>(spawn_player); }

void degrade_link(mayfly::ClientOptions& options) {
  options.link_conditions = {.delay = 60ms,
                             .jitter = 20ms,
                             .bytes_per_second = 50'000,
                             .stall_every = 10s,
                             .stall_length = 800ms,
                             .cut_every = 60s};
}

}  // namespace game::connections_page
