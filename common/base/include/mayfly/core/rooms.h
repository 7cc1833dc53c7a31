#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace mayfly {

/// The value of a room's property: a finite number, or text.
class RoomValue {
 public:
  RoomValue() = default;
  template <class Number>
    requires std::integral<Number> || std::floating_point<Number>
  RoomValue(Number number) : value_(static_cast<double>(number)) {}
  RoomValue(std::string text) : value_(std::move(text)) {}
  RoomValue(const char* text) : value_(std::string(text)) {}

  // Each is null if the value is of the other kind.
  [[nodiscard]] const double* number() const { return std::get_if<double>(&value_); }
  [[nodiscard]] const std::string* text() const { return std::get_if<std::string>(&value_); }

  bool operator==(const RoomValue&) const = default;

 private:
  std::variant<double, std::string> value_;
};

using RoomProperties = std::map<std::string, RoomValue>;

/// Includes both ends.
struct RoomRange {
  double least{-std::numeric_limits<double>::infinity()};
  double most{std::numeric_limits<double>::infinity()};
};

using RoomRanges = std::map<std::string, RoomRange>;

struct RoomInfo {
  std::string name{};
  std::string type{};
  RoomProperties properties{};
  std::uint32_t seats{};
  /// The seats that are claimed or reserved.
  std::uint32_t taken{};
  std::uint32_t spectators{};
  /// A locked room gives out no more seats.
  bool is_locked{};
  /// Empty unless the room is private.
  std::string code{};

  bool operator==(const RoomInfo&) const = default;
};

/// Selects public rooms. An empty member matches every room.
struct RoomQuery {
  std::string type{};
  /// The properties that must have these values.
  RoomProperties where{};
  /// The properties that must be numbers in these ranges.
  RoomRanges within{};
};

enum class CreateRoom : std::uint8_t { Never, IfNone, Always };

/// Which room a client wants: the one with `name` or `code`, or else the fullest one that matches and has seats.
struct RoomRequest {
  std::string name{};
  /// A private room's code, in any letter case.
  std::string code{};
  /// From a Seat. It needs `name`.
  std::string ticket{};

  // As in RoomQuery. A host with only one type of room needs no `type`.
  std::string type{};
  RoomProperties where{};
  RoomRanges within{};

  CreateRoom create{CreateRoom::Never};
  /// A new room also gets the properties of `where`, and the middle of each range that this lacks.
  RoomProperties properties{};
  /// For a new room. 0 means as many as its type allows.
  std::uint32_t seats{};
  /// For a new room. A private room is not listed, and only its code lets players in.
  bool is_private{};

  /// How many seats to reserve, all in one room. The others claim theirs with the ticket.
  std::uint32_t party_size{1};
  /// Joins without a seat, and with the attribute "room:spectator".
  bool spectate{};
};

/// A reservation. Anyone who has the room's name and the ticket can claim one of its seats.
struct Seat {
  RoomInfo room{};
  std::string ticket{};
};

inline constexpr std::string_view spectator_attribute = "room:spectator";

}  // namespace mayfly
