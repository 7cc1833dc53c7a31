// The part of Matchmaker that creates rooms.
#include <algorithm>

#include "base/printable.h"
#include "base/random_id.h"
#include "matchmaker.h"
#include "net/keys.h"
#include "protocol/room_messages.h"
#include "sessions/acceptor.h"

namespace mayfly::detail {
namespace {

/// After this many races with other hosts, rooms are filling so fast that one more does no harm.
constexpr int max_conflicts = 8;
/// Longer than the store looks back for rooms that a claim did not know.
constexpr Duration recent_time = std::chrono::seconds{5};

/// Without the letters that look like digits.
std::string random_code() {
  constexpr std::string_view letters = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
  std::string code = random_key().substr(0, 8);
  for (char& letter : code) letter = letters[static_cast<unsigned char>(letter) % letters.size()];
  return code;
}

}  // namespace

const RoomType* Matchmaker::type_of(const RoomRequest& request) const {
  const auto has_name = [&request](const RoomType& type) {
    return std::ranges::count(type.fixed_names, request.name) != 0;
  };
  if (const auto fixed = std::ranges::find_if(types_, has_name); fixed != types_.end()) return &*fixed;
  if (request.type.empty()) return types_.size() == 1 ? &types_.front() : nullptr;
  const auto found = std::ranges::find(types_, request.type, &RoomType::name);
  return found != types_.end() ? &*found : nullptr;
}

bool Matchmaker::is_known_elsewhere(const std::string& type) const {
  const auto has_it = [&type](const auto& host) { return host.second.creatable_types.contains(type); };
  return cluster_ != nullptr && std::ranges::any_of(cluster_->hosts(), has_it);
}

Disconnected Matchmaker::unknown_type(const std::string& type) const {
  std::string names;
  for (const RoomType& each : types_) names += (names.empty() ? "" : ", ") + printable(each.name);
  const std::string fault = type.empty() ? "name the room's type" : "there is no room type '" + printable(type) + "'";
  return {DisconnectReason::Refused, fault + ": this host has " + names};
}

Disconnected Matchmaker::party_too_large(const RoomType& type) {
  return {DisconnectReason::Refused, "a party has at most " + std::to_string(type.max_party_size) + " players"};
}

std::set<std::string> Matchmaker::creatable_types() {
  std::set<std::string> names;
  if (is_draining_ || rooms_.rooms().size() >= options_.max_rooms || !launcher_.is_store_reachable()) return names;
  for (const RoomType& type : types_) names.insert(type.name);
  return names;
}

void Matchmaker::create(Request& request) {
  const Inquiry& inquiry = request.inquiry;
  const RoomType* type = type_of(inquiry.request);
  const std::string& type_name = type != nullptr ? type->name : inquiry.request.type;
  if (type != nullptr) {
    if (const std::optional<Disconnected> refusal = find_creation_refusal(request, *type))
      return finish(request, *refusal);
  }

  const bool can_create = type != nullptr && creatable_types().contains(type_name);
  std::size_t least_load = can_create ? rooms_.load() : SIZE_MAX;
  std::uint64_t chosen = 0;
  if (cluster_ != nullptr && inquiry.scope == Inquiry::Scope::Cluster) {
    for (const auto& [id, host] : cluster_->hosts()) {
      if (host.load >= least_load || !host.creatable_types.contains(type_name) || request.tried_hosts.contains(id))
        continue;
      least_load = host.load;
      chosen = id;
    }
  }
  if (chosen != 0) {
    cluster_->hosts().at(chosen).load += 1 + inquiry.request.party_size;
    Inquiry placed = inquiry;
    placed.scope = Inquiry::Scope::CreateHere;
    return forward(request, chosen, placed);
  }
  if (can_create) return create_here(request, *type);

  if (type == nullptr) return finish(request, unknown_type(type_name));
  if (is_draining_)
    return refuse(request, DisconnectReason::ServerShutDown, "the host is shutting down, and takes no rooms");
  // Another host takes Unavailable as a reason to try elsewhere.
  const bool is_full = inquiry.scope == Inquiry::Scope::Cluster && launcher_.is_store_reachable();
  refuse(request, is_full ? DisconnectReason::ServerFull : DisconnectReason::Unavailable,
         "no host can take another room");
}

std::optional<Disconnected> Matchmaker::find_creation_refusal(const Request& request, const RoomType& type) {
  const auto& [action, wanted, caller, scope, after] = request.inquiry;
  const auto refusal = [&type](const std::string& rule) {
    return Disconnected{DisconnectReason::Refused, "a room of the type '" + printable(type.name) + "' " + rule};
  };
  if (!type.fixed_names.empty()) {
    if (!wanted.name.empty() && std::ranges::count(type.fixed_names, wanted.name) == 0)
      return refusal("cannot have that name");
    if (!wanted.type.empty() && wanted.type != type.name) return refusal("has that name");
    if (!matches(wanted, {.type = type.name}) || wanted.is_private || wanted.seats != 0 || !wanted.properties.empty())
      return refusal("is set up by the game alone");
  } else if (!satisfies(with_own_attribute(caller.identity), type.creators)) {
    return refusal("cannot be created by this client");
  }
  if (wanted.party_size > type.max_party_size) return party_too_large(type);
  if (wanted.seats > type.seats) return refusal("has at most " + std::to_string(type.seats) + " seats");
  if (wanted.party_size > (wanted.seats != 0 ? wanted.seats : type.seats))
    return refusal("has too few seats for the party");
  if (wanted.spectate && type.spectators == 0) return refusal("has no place for a spectator");

  const std::string account = caller.account();
  if (account.empty() || !type.fixed_names.empty()) return std::nullopt;
  std::size_t count = 0;
  each_room(cluster_ != nullptr, [&](const Candidate& room) { count += *room.creator == account ? 1 : 0; });
  if (count < options_.max_rooms_per_identity) return std::nullopt;
  return Disconnected{DisconnectReason::Overloaded,
                      "this client has created " + std::to_string(count) + " rooms that are still running"};
}

void Matchmaker::create_here(Request& request, const RoomType& type) {
  const RoomRequest& wanted = request.inquiry.request;
  RoomInfo info{wanted.name, type.name, initial_properties(wanted), wanted.seats != 0 ? wanted.seats : type.seats};
  if (wanted.is_private) info.code = random_code();
  if (info.name.empty() && type.fixed_names.empty()) info.name = random_id().substr(0, 16);
  if (info.name.empty()) {
    std::set<std::string> unused(type.fixed_names.begin(), type.fixed_names.end());
    each_room(cluster_ != nullptr, [&unused](const Candidate& room) { unused.erase(room.info->name); });
    const auto name =
        std::ranges::find_if(type.fixed_names, [&](const std::string& each) { return unused.contains(each); });
    if (name == type.fixed_names.end())
      return refuse(request, DisconnectReason::ServerFull,
                    "every room of that type is running, and no more can be created");
    info.name = *name;
  }
  if (rooms_.find(info.name) != nullptr)
    return retry(request, std::chrono::milliseconds{20}, "the last room of that name is still closing");

  std::optional<std::set<std::string>> known_rooms;
  const bool could_share = wanted.name.empty() && wanted.create != CreateRoom::Always && !wanted.is_private;
  if (cluster_ != nullptr && could_share && request.conflict_count < max_conflicts) {
    known_rooms = request.tried_rooms;
    for (const auto& [id, host] : cluster_->hosts()) {
      for (const auto& [name, listing] : host.rooms) {
        if (clock_.now() - listing.first_seen < recent_time) known_rooms->insert(name);
      }
    }
  }
  LocalRoom& room = rooms_.add(type, std::move(info), type.fixed_names.empty() ? request.inquiry.caller.account() : "");
  request.created_room = room.id;
  launcher_.start(room, std::move(known_rooms));
  enter(request, room);
}

}  // namespace mayfly::detail
