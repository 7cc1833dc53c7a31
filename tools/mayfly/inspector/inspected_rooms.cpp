#include "inspected_rooms.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace mayfly::tool {

InspectedRooms::InspectedRooms(const ClientOptions& options, LiveInspection::Warn warn,
                               std::unique_ptr<LiveInspection> first)
    : options_(options), warn_(std::move(warn)), list_(options) {
  if (!first) return;
  first_name_ = first->inspection()->room();
  rooms_.push_back({first_name_, std::move(first)});
}

void InspectedRooms::step() {
  for (Room& room : rooms_) {
    try {
      if (room.failure.empty()) room.live->step();
    } catch (const detail::CaptureError& failure) {
      room.failure = failure.what();
    }
    if (room.live->inspection() == nullptr) room.failure = room.live->capture().end().value_or(room.failure);
  }
}

bool InspectedRooms::work(TimePoint now) {
  now_ = now;
  bool is_busy = false;
  for (const Room& room : rooms_) {
    if (Inspection* inspection = room.live->inspection()) is_busy = inspection->work(now) || is_busy;
  }
  return is_busy;
}

Reply InspectedRooms::answer(std::string_view route, const Parameters& parameters) {
  const Query query(parameters);
  const std::string name = query.text("room").empty() ? first_name_ : query.text("room");
  try {
    if (route == "host") return Reply::json({{"hasRooms", true}, {"room", name}});
    if (route == "rooms") return Reply::json(list_.describe(query.text("search"), query.window(), now_));
    if (name.empty()) refuse_request("no room is chosen");
    if (route == "open") {
      open(name, /*replaces_ended=*/!query.text("anew").empty());
      return Reply::json(detail::Json::object());
    }
    const auto room = std::ranges::find(rooms_, name, &Room::name);
    if (room == rooms_.end()) return Reply::refusal(410, "mayfly inspect has left this room for another");
    if (Inspection* inspection = room->live->inspection()) return inspection->answer(route, parameters);
    if (room->failure.empty()) return Reply::refusal(503, "waiting for the room's next tick");
    return Reply::refusal(422, room->failure);
  } catch (const detail::CaptureError& failure) {
    return Reply::refusal(failure);
  }
}

void InspectedRooms::open(const std::string& name, bool replaces_ended) {
  // Each costs its host a capture, and the inspector a temporary file.
  constexpr std::size_t max_rooms = 4;
  rooms_.remove_if([&](const Room& room) {
    return room.name == name && (!room.failure.empty() || (replaces_ended && room.live->capture().end()));
  });
  if (const auto known = std::ranges::find(rooms_, name, &Room::name); known != rooms_.end())
    return rooms_.splice(rooms_.begin(), rooms_, known);
  ClientOptions options = options_;
  options.room = RoomRequest{.name = name};
  rooms_.push_front({name, std::make_unique<LiveInspection>(options, warn_)});
  if (rooms_.size() > max_rooms) rooms_.pop_back();
}

}  // namespace mayfly::tool
