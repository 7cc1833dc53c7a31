#include <mayfly/client.h>
#include <mayfly/room_rig.h>
#include <mayfly/rooms.h>

#include "game.mayfly.h"

namespace game::rooms_page {

void set_up_lobby(mayfly::Server& room);
void set_up_match(mayfly::Server& room);
void tell_party(const mayfly::Seat& seat);
void load_map(const mayfly::RoomInfo& room);

int main(int argc, char** argv) {
  return mayfly::host_rooms(argc, argv, game::schema(),
                            {{.name = "lobby", .set_up = set_up_lobby, .seats = 100, .tick_rate = 10},
                             {.name = "match", .set_up = set_up_match, .seats = 4}});
}

mayfly::Result<> find_a_duel(mayfly::Client& client, double skill) {
  return client.join({.type = "match",
                      .where = {{"mode", "duel"}},
                      .within = {{"skill", {skill - 100, skill + 100}}},
                      .create = mayfly::CreateRoom::IfNone});
}

mayfly::Result<> lead_party(mayfly::Client& client) {
  const mayfly::Result<mayfly::Seat> seat =
      client.wait_for(client.rooms().reserve({.type = "match", .create = mayfly::CreateRoom::IfNone, .party_size = 3}));
  if (!seat) return seat.error();
  tell_party(*seat);
  load_map(seat->room);
  return client.join(*seat);
}

bool two_players_meet() {
  mayfly::testing::RoomRig rig{game::schema(), {{.name = "match", .set_up = set_up_match}}};
  mayfly::Client& ann = rig.join({.create = mayfly::CreateRoom::IfNone});
  mayfly::Client& bob = rig.join({.create = mayfly::CreateRoom::IfNone});
  return ann.room()->name == bob.room()->name;
}

}  // namespace game::rooms_page
