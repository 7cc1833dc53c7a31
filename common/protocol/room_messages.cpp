#include "room_messages.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/printable.h"
#include "schema/utf8.h"

namespace mayfly::detail {
namespace {

using WireProperties = google::protobuf::RepeatedPtrField<wire::RoomProperty>;

void write_properties(const RoomProperties& properties, WireProperties& list) {
  for (const auto& [key, value] : properties) {
    wire::RoomProperty& property = *list.Add();
    property.set_key(key);
    value.text() != nullptr ? property.set_text(*value.text()) : property.set_number(*value.number());
  }
}

RoomProperties read_properties(const WireProperties& list) {
  RoomProperties properties;
  for (const wire::RoomProperty& property : list)
    properties[property.key()] = property.has_text() ? RoomValue(property.text()) : RoomValue(property.number());
  return properties;
}

bool is_within(const RoomValue& value, const RoomRange& range) {
  return value.number() != nullptr && *value.number() >= range.least && *value.number() <= range.most;
}

double middle_of(const RoomRange& range) {
  return std::isfinite(range.least) && std::isfinite(range.most) ? std::midpoint(range.least, range.most)
                                                                 : std::clamp(0.0, range.least, range.most);
}

}  // namespace

wire::RoomInfo to_wire(const RoomInfo& room) {
  wire::RoomInfo message;
  message.set_name(room.name);
  message.set_type(room.type);
  write_properties(room.properties, *message.mutable_properties());
  message.set_seats(room.seats);
  message.set_taken(room.taken);
  message.set_spectators(room.spectators);
  message.set_is_locked(room.is_locked);
  message.set_code(room.code);
  return message;
}

RoomInfo from_wire(const wire::RoomInfo& message) {
  return {message.name(),      message.type(),  read_properties(message.properties()),
          message.seats(),     message.taken(), message.spectators(),
          message.is_locked(), message.code()};
}

wire::RoomRequest to_wire(const RoomRequest& request, wire::RoomRequest::Action action) {
  wire::RoomRequest message;
  message.set_action(action);
  message.set_name(request.name);
  message.set_code(request.code);
  message.set_ticket(request.ticket);
  message.set_type(request.type);
  write_properties(request.where, *message.mutable_where());
  for (const auto& [key, range] : request.within) {
    wire::RoomRange& added = *message.add_within();
    added.set_key(key);
    added.set_least(range.least);
    added.set_most(range.most);
  }
  message.set_create(static_cast<std::uint32_t>(request.create));
  write_properties(request.properties, *message.mutable_properties());
  message.set_seats(request.seats);
  message.set_is_private(request.is_private);
  message.set_party_size(request.party_size);
  message.set_spectate(request.spectate);
  return message;
}

RoomRequest from_wire(const wire::RoomRequest& message) {
  RoomRanges within;
  for (const wire::RoomRange& range : message.within()) within[range.key()] = {range.least(), range.most()};
  const bool is_known = message.create() <= static_cast<std::uint32_t>(CreateRoom::Always);
  return {message.name(),
          message.code(),
          message.ticket(),
          message.type(),
          read_properties(message.where()),
          std::move(within),
          is_known ? static_cast<CreateRoom>(message.create()) : CreateRoom::Never,
          read_properties(message.properties()),
          message.seats(),
          message.is_private(),
          std::max(message.party_size(), 1U),
          message.spectate()};
}

std::string find_room_text_fault(const std::string& text, const std::string& what) {
  if (text.size() > max_room_text_bytes) return what + " is over " + std::to_string(max_room_text_bytes) + " bytes";
  return is_utf8(text) ? "" : what + " is not UTF-8";
}

namespace {

std::string find_fault_in(const RoomProperties& properties, std::size_t shares) {
  if (properties.size() > shares * max_requested_properties)
    return "there are over " + std::to_string(shares * max_requested_properties) + " properties";
  std::size_t size = 0;
  for (const auto& [key, value] : properties) {
    const std::string text = value.text() != nullptr ? *value.text() : "";
    std::string fault = find_room_text_fault(key, "a property's key");
    if (fault.empty()) fault = find_room_text_fault(text, "the property '" + printable(key) + "'");
    if (!fault.empty()) return fault;
    if (value.number() != nullptr && !std::isfinite(*value.number()))
      return "the property '" + printable(key) + "' is not finite";
    size += key.size() + text.size();
  }
  return size > shares * max_requested_property_bytes ? "the properties are over " + std::to_string(shares) + " KiB"
                                                      : "";
}

}  // namespace

std::string find_fault(const RoomProperties& properties) { return find_fault_in(properties, 2); }

std::string find_fault(const RoomRequest& request) {
  for (const auto& [text, what] : {std::pair{&request.name, "a room's name"},
                                   {&request.type, "a room's type"},
                                   {&request.code, "a room's code"},
                                   {&request.ticket, "a ticket"}}) {
    if (std::string fault = find_room_text_fault(*text, what); !fault.empty()) return fault;
  }
  for (const auto& [key, range] : request.within) {
    const bool is_ordered = range.least <= range.most;
    if (!is_ordered) return "the range of '" + printable(key) + "' is empty";
  }
  if (!request.ticket.empty() && request.name.empty()) return "a ticket needs its room's name";
  if (!request.code.empty() && request.create != CreateRoom::Never) return "the host chooses a new room's code";
  if (request.party_size == 0) return "a party has at least one player";
  if (request.spectate && request.party_size != 1) return "spectators need no seats, so they join one by one";
  const RoomInfo created{.type = request.type, .properties = initial_properties(request)};
  if (std::string fault = find_fault_in(created.properties, 1); !fault.empty()) return fault;
  if (request.create != CreateRoom::Never && !matches(request, created))
    return "the new room's properties contradict the search for it";
  return {};
}

RoomProperties initial_properties(const RoomRequest& request) {
  RoomProperties properties = request.properties;
  properties.insert(request.where.begin(), request.where.end());
  for (const auto& [key, range] : request.within) properties.try_emplace(key, middle_of(range));
  return properties;
}

bool matches(const RoomRequest& request, const RoomInfo& room) {
  const auto passes = [&room](const std::string& key, auto test) {
    const auto found = room.properties.find(key);
    return found != room.properties.end() && test(found->second);
  };
  const auto is_equal = [&](const auto& term) {
    return passes(term.first, [&](const RoomValue& value) { return value == term.second; });
  };
  const auto is_in_range = [&](const auto& term) {
    return passes(term.first, [&](const RoomValue& value) { return is_within(value, term.second); });
  };
  return (request.type.empty() || request.type == room.type) && std::ranges::all_of(request.where, is_equal) &&
         std::ranges::all_of(request.within, is_in_range);
}

}  // namespace mayfly::detail
