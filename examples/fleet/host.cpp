#include <mayfly/players.h>
#include <mayfly/rooms.h>

#include "dice.h"
#include "fleet.mayfly.h"
#include "rules.h"
#include "shop.h"

namespace fleet {
namespace {

using namespace std::chrono_literals;

// Every room describes the player in the same way. The key makes it one entity in the whole fleet.
mayfly::Entity spawn_player(mayfly::World& world, mayfly::Entity /*connection*/, const mayfly::Identity& identity) {
  return world.spawn(Wallet{.name = identity.name, .coins = starting_coins}, mayfly::Persistent{.key = identity.name});
}

void set_up_lobby(mayfly::Server& room) {
  room.scene().add_system<mayfly::PlayerSystem>(spawn_player);
  room.scene().add_system<Shop>();
}

void set_up_match(mayfly::Server& room) {
  room.scene().add_system<mayfly::PlayerSystem>(spawn_player);
  room.scene().add_system<Dice>(room);
}

std::vector<mayfly::RoomType> room_types() {
  return {{.name = "lobby", .set_up = set_up_lobby, .seats = 100, .tick_rate = 20},
          {.name = "match", .set_up = set_up_match, .seats = match_seats, .backfill = false, .empty_time = 1s}};
}

}  // namespace
}  // namespace fleet

int main(int argc, char** argv) { return mayfly::host_rooms(argc, argv, fleet::schema(), fleet::room_types()); }
