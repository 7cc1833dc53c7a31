#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "mayfly/core/rooms.h"
#include "mayfly/room_type.h"

namespace mayfly::detail {

struct LocalRoom {
  enum class State : std::uint8_t {
    /// The store has yet to grant its name, so other hosts are not told of it.
    Claiming,
    Starting,
    Open,
    /// Its name is still in use.
    Closing,
  };

  /// Unlike the name, it is never used again.
  std::uint64_t id = 0;
  const RoomType* type = nullptr;
  RoomInfo info{};
  /// As Caller::account().
  std::string creator{};
  State state = State::Claiming;
  /// The sessions of each seat's holder. A player who logs in again has two for a moment.
  std::map<std::string, int> holders{};
  std::uint32_t reserved = 0;
  bool is_locked_by_game = false;
  bool has_been_full = false;
  TimePoint empty_since{};

  [[nodiscard]] bool is_empty() const { return info.taken == 0 && info.spectators == 0; }
};

/// This host's rooms.
class RoomTable {
 public:
  using Rooms = std::map<std::string, LocalRoom>;

  LocalRoom& add(const RoomType& type, RoomInfo info, std::string creator);
  void erase(const LocalRoom& room);
  /// Brings the room's RoomInfo up to date, and notes it for take_changed().
  void update(LocalRoom& room, TimePoint now);

  // These are null if there is no such room.
  [[nodiscard]] LocalRoom* find(std::uint64_t id);
  [[nodiscard]] LocalRoom* find(const std::string& name);
  [[nodiscard]] Rooms& rooms() { return rooms_; }

  /// The rooms, and their taken seats and spectators, added up.
  [[nodiscard]] std::size_t load() const { return rooms_.size() + occupant_count_; }
  [[nodiscard]] std::size_t occupant_count() const { return occupant_count_; }
  /// It rises with each change.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  /// The names of the rooms that have changed or ended.
  std::set<std::string> take_changed() { return std::exchange(changed_, {}); }

 private:
  struct Entry {
    LocalRoom* room;
    /// Its part of `occupant_count_`.
    std::size_t occupant_count;
  };

  Rooms rooms_;
  std::map<std::uint64_t, Entry> by_id_;
  std::uint64_t last_id_ = 0;
  std::uint64_t revision_ = 0;
  std::size_t occupant_count_ = 0;
  std::set<std::string> changed_;
};

}  // namespace mayfly::detail
