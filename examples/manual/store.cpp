#include <mayfly/hosting.h>
#include <mayfly/players.h>
#include <mayfly/store.h>

#include <cstdint>
#include <optional>
#include <string>

#include "game.mayfly.h"

namespace game::store_page {

void set_up(mayfly::Server& server) {
  // After a restart, the store has already brought the shop back.
  if (server.world().query<Shop>().empty()) server.world().spawn(Shop{.swords = 20}, mayfly::Persistent{});
}

mayfly::Entity spawn_hero(mayfly::World& world, mayfly::Entity connection, const mayfly::Identity& identity) {
  const mayfly::Entity hero = world.spawn(Purse{.coins = 10}, Steering{}, mayfly::Persistent{.key = identity.name});
  world.assign_authority<Steering>(hero, connection);
  return hero;
}

void add_heroes(mayfly::Server& server) { server.scene().add_system<mayfly::PlayerSystem>(spawn_hero); }

void sell_sword(mayfly::World& world, mayfly::Entity buyer, mayfly::Entity shop,
                const mayfly::CommandRequest<BuySword>& request) {
  world.atomically([&] {
    world.write<Purse>(buyer).coins -= 10;
    world.write<Shop>(shop).swords -= 1;
    request.respond_durably({});
  });
}

void load_purses(mayfly::World& world) {
  for (auto [connection, joined] : world.query<mayfly::Connected>()) {
    const std::string& name = joined.identity.name;
    world.request<mayfly::LoadEntity>({.key = name, .tied_to = name, .otherwise = mayfly::make_template(Purse{})},
                                      {.from = connection});
  }
}

mayfly::Result<> migrate(std::uint32_t stored_version, mayfly::EntityId /*id*/, mayfly::EntityTemplate& entity) {
  std::optional<Purse> purse = mayfly::find_in<Purse>(entity);
  if (purse && stored_version < 2) {
    purse->coins *= 100;
    entity.components[mayfly::component_id<Purse>] = mayfly::encode(*purse).value();
  }
  return {};
}

void add_migration(mayfly::Hosting& hosting) {
  hosting.options().store.data_version = 2;
  hosting.options().store.migrate = migrate;
}

}  // namespace game::store_page
