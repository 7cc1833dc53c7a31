#pragma once

#include "rooms/room_host_core.h"
#include "stage.h"
#include "support/log.h"

namespace mayfly {

/// A room host on a stage's network. Each "duel" has two seats, and an entity whose Metadata has the room's name.
class StagedRooms {
 public:
  StagedRooms(Stage& stage, const Schema& schema)
      : host_(schema, {{.name = "duel", .set_up = set_up, .seats = 2}}, options_for(stage),
              detail::add_machine(stage.rig), stage.clock()) {
    host_.listen().value();
  }

  [[nodiscard]] const std::string& url() const { return host_.url(); }

  void step() {
    for (int turn = 0; turn < 4; ++turn) {
      host_.network().poll();
      host_.turn();
    }
  }

 private:
  static void set_up(Server& room) { room.world().spawn(Metadata{.name = room.room().name}); }

  static HostingOptions options_for(Stage& stage) {
    HostingOptions options;
    options.server.url = "tcp://127.0.0.1:0";
    options.server.loop.clock = stage.clock();
    options.server.logger = Log::silent();
    options.server.authenticate = grant_what_is_asked;
    return options;
  }

  detail::RoomHostCore host_;
};

}  // namespace mayfly
