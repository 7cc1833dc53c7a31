#include "room_checks.h"

#include <set>
#include <thread>

#include "hosting/dev_mode.h"
#include "hosting/key_set_fetcher.h"
#include "log/logger.h"
#include "options/options_check.h"
#include "protocol/room_messages.h"
#include "shared_store/open_store.h"

namespace mayfly::detail {

std::vector<RoomType> checked_types(std::vector<RoomType> types) {
  if (types.empty()) misuse({"a room host needs at least one type of room"});
  std::set<std::string> names;
  std::set<std::string> fixed_names;
  const auto check_name = [](const std::string& name, std::set<std::string>& used, const std::string& what) {
    if (const std::string fault = find_room_text_fault(name, what); !fault.empty()) misuse({fault});
    if (name.empty() || !used.insert(name).second) misuse({what, " must be unique, and not empty"});
  };
  for (const RoomType& type : types) {
    check_name(type.name, names, "a room type's name");
    for (const std::string& name : type.fixed_names) check_name(name, fixed_names, "a room's fixed name");
    if (type.seats == 0 || type.max_party_size == 0) misuse({"a room's seats and max_party_size must be positive"});
    const bool is_rate_in_range = type.tick_rate == 0 || (type.tick_rate >= 1 && type.tick_rate <= 1000);
    if (!is_rate_in_range) misuse({"a room's tick_rate must be from 1 to 1000"});
    if (type.empty_time < Duration::zero()) misuse({"a room's empty_time cannot be negative"});
  }
  return types;
}

HostingOptions checked_for_rooms(HostingOptions options) {
  std::ignore = checked(options.server);
  if (const Result<> trusted = options.dev ? trust_everyone(options.server) : Result<>(); !trusted)
    misuse({trusted.error().message});
  check_options(options.store);
  RoomOptions& rooms = options.rooms;
  if (rooms.threads < 0 || rooms.threads > 1024) misuse({"a room host's threads must be from 0 to 1024"});
  if (rooms.threads == 0) rooms.threads = static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
  if (rooms.max_rooms == 0 || rooms.max_rooms_per_identity == 0)
    misuse({"each of a room host's limits must be positive"});
  for (const Duration time : {rooms.reservation_time, rooms.longest_reservation, rooms.hang_limit}) {
    if (time < std::chrono::milliseconds{500} || time > std::chrono::hours{24})
      misuse({"reservation_time, longest_reservation and hang_limit must be from 500 ms to 24 hours"});
  }
  options.server.logger = logger_or_default(options.server.logger);
  if (!options.server.tokens.fetch) options.server.tokens.fetch = fetch_key_set;
  return options;
}

ServerOptions options_for_rooms(ServerOptions options) {
  options.tls = {};
  options.tokens = {};
  options.authenticate = nullptr;
  options.link_conditions = {};
  // The rooms already share the cores.
  options.send_threads = 1;
  return options;
}

}  // namespace mayfly::detail
