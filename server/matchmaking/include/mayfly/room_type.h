#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "mayfly/server.h"

namespace mayfly {

/// One kind of room, such as a lobby or a match. Each room is a Server with its own world and systems.
struct RoomType {
  std::string name{};
  /// Adds a new room's systems and entities. Several rooms run at once, on different threads.
  std::function<void(Server& room)> set_up{};
  /// The most players in a room. Its creator may ask for fewer.
  std::uint32_t seats{8};
  std::uint32_t spectators{};
  /// 0 means the host's.
  double tick_rate{};
  /// Whether a seat that is freed is offered again once the room has been full.
  bool backfill{true};
  /// A room ends when it has had no player, reservation or spectator for this long.
  Duration empty_time{std::chrono::seconds{60}};
  /// Otherwise a room runs no frames while nobody is connected to it.
  bool ticks_when_empty{};
  /// The entities that a room starts with. Empty means the host's world file.
  std::string world_file{};
  /// If there are any, the rooms of this type have only these names, and each starts when a client first asks for it.
  std::vector<std::string> fixed_names{};
  /// Who may create a room. By default, anyone.
  Rule creators{};
  /// The most seats that one reservation holds.
  std::uint32_t max_party_size{16};
};

}  // namespace mayfly
