#include <iostream>
#include <nlohmann/json.hpp>

#include "connector/room_client.h"
#include "json/json.h"
#include "net/conditioner.h"
#include "subcommands.h"

namespace mayfly::tool {
namespace {

using detail::Json;

Json describe(const RoomInfo& room) {
  detail::JsonMembers properties;
  for (const auto& [key, value] : room.properties)
    properties.emplace_back(key, value.text() != nullptr ? Json(*value.text()) : Json(*value.number()));
  detail::JsonMembers members{{"name", room.name},
                              {"type", room.type},
                              {"seats", room.seats},
                              {"taken", room.taken},
                              {"spectators", room.spectators},
                              {"locked", room.is_locked}};
  members.emplace_back("properties", detail::object_of(std::move(properties)));
  if (!room.code.empty()) members.emplace_back("code", room.code);
  return detail::object_of(std::move(members));
}

template <class Ask>
auto ask_host(const ClientOptions& options, Ask ask) {
  detail::Connector connector(detail::with_conditions(detail::make_socket_network(), options.link_conditions), nullptr,
                              {});
  detail::RoomClient rooms(connector, options);
  const auto pending = ask(rooms);
  rooms.wait_until([&pending] { return pending.ready(); });
  return pending.result();
}

int print(std::span<const RoomInfo> rooms) {
  for (const RoomInfo& room : rooms) std::cout << detail::to_text(describe(room)) << '\n';
  return std::cout.flush() ? 0 : report({ErrorCode::FileFailed, "cannot write the output"});
}

}  // namespace

int list_rooms(const ClientOptions& options, const RoomQuery& query) {
  const auto rooms = ask_host(options, [&query](Matchmaking& host) { return host.list(query); });
  return rooms ? print(*rooms) : report(rooms.error());
}

int create_room(const ClientOptions& options, const RoomRequest& request) {
  const auto room = ask_host(options, [&request](Matchmaking& host) { return host.create(request); });
  return room ? print({&*room, 1}) : report(room.error());
}

}  // namespace mayfly::tool
