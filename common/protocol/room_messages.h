#pragma once

#include <cstddef>
#include <string>

#include "mayfly/core/rooms.h"
#include "mayfly/wire.pb.h"

namespace mayfly::detail {

/// For a room's name and type, and a property's key and text.
inline constexpr std::size_t max_room_text_bytes = 256;
/// For a client's request. A room may have twice as much, so that its creator cannot use up the game's share.
inline constexpr std::size_t max_requested_properties = 16;
/// For all keys and texts together.
inline constexpr std::size_t max_requested_property_bytes = 1024;
inline constexpr std::size_t max_rooms_per_reply = 1000;

wire::RoomInfo to_wire(const RoomInfo& room);
RoomInfo from_wire(const wire::RoomInfo& message);
wire::RoomRequest to_wire(const RoomRequest& request, wire::RoomRequest::Action action);
RoomRequest from_wire(const wire::RoomRequest& message);

// These describe the first fault, or return an empty string.
[[nodiscard]] std::string find_room_text_fault(const std::string& text, const std::string& what);
[[nodiscard]] std::string find_fault(const RoomProperties& properties);
[[nodiscard]] std::string find_fault(const RoomRequest& request);

/// The properties of a room that `request` creates.
[[nodiscard]] RoomProperties initial_properties(const RoomRequest& request);
/// Compares the type and the properties.
[[nodiscard]] bool matches(const RoomRequest& request, const RoomInfo& room);

}  // namespace mayfly::detail
