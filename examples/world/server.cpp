#include <mayfly/hosting.h>
#include <mayfly/players.h>

#include "rules.h"

namespace roam {
namespace {

using mayfly::Position;

class Walking final : public mayfly::System {
 public:
  void update(mayfly::World& world, const mayfly::Frame& frame) override {
    for (auto [merchant, position, heading] : world.query<mayfly::Write<Position>, mayfly::Write<Heading>>())
      walk(position, heading.angle, frame.dt);
  }
};

class Trading final : public mayfly::System {
 public:
  void update(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
    for (auto [connection, avatar, requests] : world.query<mayfly::Avatar, mayfly::CommandRequests<Pay>>()) {
      for (const auto& request : requests)
        world.request<mayfly::BringTogether>({{world.id_of(avatar.player).value, request.payload.to}},
                                             {.context = request});
    }
    for (auto [sender, responses] : world.query<mayfly::CommandResponses<mayfly::BringTogether>>()) {
      for (const auto& response : responses) pay(world, response);
    }
  }

 private:
  static void pay(mayfly::World& world, const mayfly::CommandResponse<mayfly::BringTogether>& response) {
    const auto& request = *response.context.get<mayfly::CommandRequest<Pay>>();
    const mayfly::Entity payer = world.entity_with({response.request.entities[0]});
    const mayfly::Entity payee = world.entity_with({response.request.entities[1]});
    if (!response.ok() || !world.has_authority<Wallet>(payer) || !world.has_authority<Wallet>(payee))
      return request.fail("there is no such wallet");
    if (world.get<Wallet>(payer).coins == 0) return request.fail("you cannot afford it");
    --world.write<Wallet>(payer).coins;
    ++world.write<Wallet>(payee).coins;
    request.respond_durably({++world.write<Wallet>(payer).payments});
  }
};

mayfly::Entity spawn_player(mayfly::World& world, mayfly::Entity connection, const mayfly::Identity& identity) {
  const mayfly::Interest nearby{{{.constraint = {.sphere = mayfly::Sphere{.radius = 90, .relative = true}}}}};
  const mayfly::Entity player =
      world.spawn(Position{world_size / 2, world_size / 2}, Wallet{identity.name, starting_coins}, nearby,
                  mayfly::Persistent{identity.name});
  world.assign_authority<Position>(player, connection);
  return player;
}

void spawn_merchants(mayfly::World& world) {
  for (int index = 0; index < merchant_count; ++index) {
    world.spawn(Position{std::fmod(index * 61.0, world_size), index * world_size / merchant_count},
                Heading{index * 2.4}, Wallet{"merchant" + std::to_string(index), starting_coins}, mayfly::Persistent{});
  }
}

void spawn_trees(mayfly::World& world) {
  for (int index = 0; index < tree_count; ++index)
    world.spawn(Position{std::fmod(index * 110.0, world_size), index * world_size / tree_count},
                mayfly::Metadata{"tree"});
}

void set_up(mayfly::Server& server) {
  const mayfly::Store* store = mayfly::find_store(server);
  if (store == nullptr || store->is_new()) spawn_merchants(server.world());
  if (server.starts_world()) spawn_trees(server.world());
  server.scene().add_system<mayfly::PlayerSystem>(spawn_player);
  server.scene().add_system<Walking>();
  server.scene().add_system<Trading>();
}

}  // namespace
}  // namespace roam

int main(int argc, char** argv) { return mayfly::host(argc, argv, roam::schema(), roam::set_up); }
