#include "client_table.h"
#include "options.h"

namespace mayfly::detail {
namespace {

static_assert(static_cast<int>(CreateRoom::Always) == MAYFLY_CREATE_ALWAYS);

RoomReply reply_of(const std::vector<RoomInfo>& rooms) { return {.rooms = rooms}; }
RoomReply reply_of(const RoomInfo& room) { return {.rooms = std::vector{room}}; }
RoomReply reply_of(const Seat& seat) { return {.rooms = std::vector{seat.room}, .ticket = seat.ticket}; }

/// `ask(matchmaking, request)` returns a Pending.
template <class Ask>
mayfly_status ask_host(mayfly_client client, const mayfly_room_request* request, std::uint64_t* id, Ask ask) {
  return offer(client, id, [&](ApiClient& self) {
    return self.await_room_reply([pending = ask(self.client().rooms(), to_cpp(request))]() -> std::optional<RoomReply> {
      if (!pending.ready()) return std::nullopt;
      return pending.result() ? reply_of(*pending.result()) : RoomReply{.rooms = pending.result().error()};
    });
  });
}

}  // namespace

extern "C" {

mayfly_status mayfly_join(mayfly_client client, const mayfly_room_request* room, const char* url) {
  return act(client, [&](ApiClient& self) {
    self.require_no_group();
    require_ok(self.client().join(to_cpp(room), text_of(url)));
  });
}

mayfly_status mayfly_list_rooms(mayfly_client client, const mayfly_room_request* query, std::uint64_t* id) {
  return ask_host(client, query, id, [](Matchmaking& host, const RoomRequest& room) {
    return host.list({room.type, room.where, room.within});
  });
}

mayfly_status mayfly_create_room(mayfly_client client, const mayfly_room_request* room, std::uint64_t* id) {
  return ask_host(client, room, id, std::mem_fn(&Matchmaking::create));
}

mayfly_status mayfly_reserve_seats(mayfly_client client, const mayfly_room_request* room, std::uint64_t* id) {
  return ask_host(client, room, id, std::mem_fn(&Matchmaking::reserve));
}

mayfly_status mayfly_release_seats(mayfly_client client) {
  return act(client, [](ApiClient& self) { self.client().rooms().release(); });
}

mayfly_status mayfly_room_replies(mayfly_client client, mayfly_room_reply_list* replies) {
  return answer(client, replies, [](ApiClient& self) {
    return self.memory().list<mayfly_room_reply_list>(
        self.room_replies(), [&self](const RoomReply& reply) -> mayfly_room_reply {
          if (!reply.rooms)
            return {reply.id,
                    status_of(reply.rooms.error().code),
                    lasting(reply.rooms.error().message),
                    {},
                    lasting(reply.ticket)};
          const auto rooms =
              self.memory().list<mayfly_rooms>(*reply.rooms, [&self](const RoomInfo& room) { return self.to_c(room); });
          return {reply.id, MAYFLY_OK, {"", 0}, rooms, lasting(reply.ticket)};
        });
  });
}
}

}  // namespace mayfly::detail
