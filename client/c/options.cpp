#include "options.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace mayfly::detail {
namespace {

LinkConditions conditions_of(const mayfly_link_conditions* given) {
  const mayfly_link_conditions link = read_options(given);
  return {duration_of(link.delay, {}, "delay"),
          duration_of(link.jitter, {}, "jitter"),
          static_cast<std::size_t>(link.bytes_per_second),
          duration_of(link.stall_every, {}, "stall_every"),
          duration_of(link.stall_length, {}, "stall_length"),
          duration_of(link.cut_every, {}, "cut_every"),
          link.seed,
          link.datagram_loss};
}

RoomProperties properties_of(mayfly_properties given) {
  RoomProperties properties;
  for (const mayfly_property& property : span_of(given.items, given.count, "a list of properties")) {
    properties[not_null(property.name, "a property's name")] =
        property.text != nullptr ? RoomValue(property.text) : RoomValue(property.number);
  }
  return properties;
}

}  // namespace

void copy_options(const void* from, void* to, std::size_t own_size) {
  constexpr std::size_t largest = 4096;
  std::size_t size = 0;
  std::memcpy(&size, from, sizeof size);
  if (size < sizeof size || size > largest || size % alignof(std::size_t) != 0)
    refuse(MAYFLY_ERROR_INVALID_ARGUMENT, "set the `size` of a struct of options to its sizeof");
  const std::span bytes(static_cast<const unsigned char*>(from), size);
  if (size > own_size && std::ranges::any_of(bytes.subspan(own_size), [](unsigned char byte) { return byte != 0; }))
    refuse(MAYFLY_ERROR_INVALID_ARGUMENT, "an option is set that this version of the library does not have");
  std::memcpy(to, from, std::min(size, own_size));
}

Duration duration_of(double seconds, Duration usual, const char* name) {
  // About ten years, which no Duration overflows with.
  constexpr double longest = 3e8;
  if (seconds == 0) return usual;
  if (seconds == MAYFLY_NONE) return {};
  if (const bool is_in_range = seconds > 0 && seconds <= longest; !is_in_range)
    refuse(MAYFLY_ERROR_INVALID_ARGUMENT, std::string(name) + " is not a number of seconds from 0 to 300,000,000");
  return std::chrono::round<Duration>(Seconds(seconds));
}

double distance_of(double distance, const char* name) {
  if (!(distance >= 0)) refuse(MAYFLY_ERROR_INVALID_ARGUMENT, std::string(name) + " must not be negative");
  return distance != 0 ? distance : std::numeric_limits<double>::infinity();
}

ClientOptions to_cpp(const mayfly_client_options& options) {
  ClientOptions result;
  if (options.url != nullptr) result.url = options.url;
  result.join_payload = view_of(options.join_payload.data, options.join_payload.size, "join_payload");
  result.token = text_of(options.token);
  result.trust = {text_of(options.authority_file), text_of(options.fingerprint), text_of(options.server_name)};
  result.allow_insecure = options.allow_insecure;
  result.timeout = duration_of(options.timeout, result.timeout, "timeout");
  result.reconnect_for = duration_of(options.reconnect_for, result.reconnect_for, "reconnect_for");
  const auto set = [](std::size_t& limit, std::size_t given) { limit = given != 0 ? given : limit; };
  set(result.max_message_bytes, options.max_message_bytes);
  set(result.max_unread_bytes, options.max_unread_bytes);
  set(result.max_unacknowledged_bytes, options.max_unacknowledged_bytes);
  set(result.max_list_entries, options.max_list_entries);
  set(result.max_world_bytes, options.max_world_bytes);
  result.capture.file = text_of(options.capture_file);
  result.capture.keep_last = duration_of(options.capture_keep_last, {}, "capture_keep_last");
  result.capture.build_id = text_of(options.build_id);
  result.capture.keep_join_payloads = options.capture_join_payload;
  result.replay_as = text_of(options.replay_as);
  result.link_conditions = conditions_of(options.link_conditions);
  return result;
}

RoomRequest to_cpp(const mayfly_room_request* request) {
  const mayfly_room_request room = read_options(request);
  if (room.create < MAYFLY_CREATE_NEVER || room.create > MAYFLY_CREATE_ALWAYS)
    refuse(MAYFLY_ERROR_INVALID_ARGUMENT, "`create` is not one of MAYFLY_CREATE_*");
  RoomRanges within;
  for (const mayfly_range& range : span_of(room.within.items, room.within.count, "a list of ranges"))
    within[not_null(range.name, "a range's name")] = {range.least, range.most};
  return {text_of(room.name),
          text_of(room.code),
          text_of(room.ticket),
          text_of(room.type),
          properties_of(room.where),
          std::move(within),
          static_cast<CreateRoom>(room.create),
          properties_of(room.properties),
          room.seats,
          room.is_private,
          std::max(room.party_size, std::uint32_t{1}),
          room.spectate};
}

}  // namespace mayfly::detail
