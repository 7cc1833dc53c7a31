#include "room_table.h"

namespace mayfly::detail {

LocalRoom& RoomTable::add(const RoomType& type, RoomInfo info, std::string creator) {
  LocalRoom& room = rooms_[info.name];
  room = {++last_id_, &type, std::move(info), std::move(creator)};
  by_id_[room.id] = {&room, 0};
  return room;
}

void RoomTable::erase(const LocalRoom& room) {
  const std::string name = room.info.name;
  occupant_count_ -= by_id_.extract(room.id).mapped().occupant_count;
  changed_.insert(name);
  ++revision_;
  rooms_.erase(name);
}

void RoomTable::update(LocalRoom& room, TimePoint now) {
  const bool was_empty = room.is_empty();
  RoomInfo& info = room.info;
  info.taken = static_cast<std::uint32_t>(room.holders.size()) + room.reserved;
  room.has_been_full = room.has_been_full || room.holders.size() == info.seats;
  info.is_locked = room.is_locked_by_game || (room.has_been_full && !room.type->backfill);
  std::size_t& counted = by_id_.at(room.id).occupant_count;
  if (!was_empty || counted != 0) room.empty_since = now;
  occupant_count_ -= std::exchange(counted, info.taken + info.spectators);
  occupant_count_ += counted;
  changed_.insert(info.name);
  ++revision_;
}

LocalRoom* RoomTable::find(std::uint64_t id) {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second.room : nullptr;
}

LocalRoom* RoomTable::find(const std::string& name) {
  const auto found = rooms_.find(name);
  return found != rooms_.end() ? &found->second : nullptr;
}

}  // namespace mayfly::detail
