// The part of Matchmaker that chooses among the rooms that exist.
#include <algorithm>
#include <tuple>

#include "base/printable.h"
#include "matchmaker.h"
#include "net/keys.h"
#include "protocol/room_messages.h"

namespace mayfly::detail {
namespace {

/// A client may hear of a new room a moment before this host does.
constexpr Duration listing_delay = std::chrono::milliseconds{250};
constexpr Duration recheck_period = std::chrono::milliseconds{20};

/// The same for a private room, so that its name tells nothing.
Disconnected no_such_room(const RoomRequest& request) {
  if (!request.ticket.empty()) return {DisconnectReason::NoSuchRoom, "the reservation has expired, or was cancelled"};
  const std::string name = "there is no room '" + printable(request.name) + "'";
  if (request.code.empty()) return {DisconnectReason::NoSuchRoom, name + ", unless it is private and needs its code"};
  return {DisconnectReason::NoSuchRoom, request.name.empty() ? "no room has that code" : name + " with that code"};
}

}  // namespace

void Matchmaker::advance(Request& request) {
  request.retry_at = TimePoint::max();
  request.awaited_room = 0;
  const auto& [action, wanted, caller, scope, after] = request.inquiry;
  const bool uses_ticket = action == wire::RoomRequest::RENEW || action == wire::RoomRequest::RELEASE;
  if (action == wire::RoomRequest::LIST) return list(request);
  if (uses_ticket && wanted.ticket.empty()) return refuse(request, DisconnectReason::Refused, "that needs a ticket");
  if (action == wire::RoomRequest::JOIN && wanted.party_size > 1)
    return refuse(request, DisconnectReason::Refused,
                  "a party reserves its seats first, and then each member joins with the ticket");
  if (!uses_ticket && !caller.needs_no_seat && !launcher_.is_store_reachable())
    return refuse(request, DisconnectReason::Unavailable, "the host cannot reach its store");
  wanted.name.empty() && wanted.code.empty() ? find_matching(request) : find_named(request);
}

void Matchmaker::list(Request& request) {
  if (awaits_cluster(request)) return;
  std::map<std::string_view, const RoomInfo*> page;
  each_room(uses_cluster(request), [&](const Candidate& room) {
    const RoomInfo& info = *room.info;
    if (!room.is_open || !info.code.empty() || info.name <= request.inquiry.after ||
        !matches(request.inquiry.request, info))
      return;
    page.emplace(info.name, &info);
    if (page.size() > max_rooms_per_reply + 1) page.erase(std::prev(page.end()));
  });
  wire::RoomReply reply;
  reply.set_has_more(page.size() > max_rooms_per_reply);
  if (reply.has_more()) page.erase(std::prev(page.end()));
  for (const auto& [name, info] : page) *reply.add_rooms() = to_wire(*info);
  finish(request, std::move(reply));
}

void Matchmaker::find_named(Request& request) {
  const RoomRequest& wanted = request.inquiry.request;
  LocalRoom* named = rooms_.find(wanted.name);
  if (named != nullptr && named->state != LocalRoom::State::Closing) return enter(request, *named);

  std::optional<Candidate> found;
  if (named == nullptr) {
    each_room(uses_cluster(request), [&](const Candidate& room) {
      const bool is_it =
          wanted.name.empty() ? constant_time_equal(room.info->code, wanted.code) : room.info->name == wanted.name;
      if (is_it && !found) found = room;
    });
  }
  if (found && found->local != nullptr) return enter(request, *found->local);
  if (named == nullptr && awaits_cluster(request)) return;
  if (found) {
    Inquiry inquiry = request.inquiry;
    inquiry.scope = Inquiry::Scope::ThisHost;
    inquiry.request.name = found->info->name;
    return forward(request, found->host, inquiry);
  }

  const RoomType* type = type_of(wanted);
  const bool is_fixed = type != nullptr && std::ranges::count(type->fixed_names, wanted.name) != 0;
  const bool creates = (is_fixed || wanted.create != CreateRoom::Never) && wanted.ticket.empty() &&
                       request.inquiry.scope != Inquiry::Scope::ThisHost;
  if (creates)
    return named != nullptr ? retry(request, recheck_period, "the last room of that name is still closing")
                            : create(request);
  if (named == nullptr && uses_cluster(request) && clock_.now() < request.asked_at + listing_delay)
    return retry(request, recheck_period, no_such_room(wanted).message);
  finish(request, no_such_room(wanted));
}

bool Matchmaker::fits(const Request& request, const Candidate& room) {
  const Inquiry& inquiry = request.inquiry;
  const RoomInfo& info = *room.info;
  if (!info.code.empty() || !matches(inquiry.request, info) || request.tried_rooms.contains(info.name)) return false;
  if (room.local != nullptr && inquiry.request.party_size == 1 && seats_.has_seat(*room.local, inquiry.caller))
    return true;
  if (room.is_draining || (room.local != nullptr && inquiry.request.party_size > room.local->type->max_party_size))
    return false;
  if (inquiry.request.spectate) return room.local == nullptr || info.spectators < room.local->type->spectators;
  return inquiry.caller.needs_no_seat ||
         (!info.is_locked && info.taken <= info.seats && info.seats - info.taken >= inquiry.request.party_size);
}

void Matchmaker::find_matching(Request& request) {
  const Inquiry& inquiry = request.inquiry;
  if (awaits_cluster(request)) return;
  if (inquiry.request.create == CreateRoom::Always ||
      (inquiry.request.create == CreateRoom::IfNone && inquiry.request.is_private))
    return create(request);

  // A player returns to its own seat. Otherwise the fullest room comes first, so that matches start soon. All hosts
  // break ties in the same way.
  const auto rank = [&](const Candidate& room) {
    return std::tuple(room.local == nullptr || !seats_.has_seat(*room.local, inquiry.caller),
                      room.info->seats - room.info->taken, std::string_view(room.info->name));
  };
  std::optional<Candidate> best;
  each_room(uses_cluster(request), [&](const Candidate& room) {
    if (fits(request, room) && (!best || rank(room) < rank(*best))) best = room;
  });
  if (best && best->local != nullptr) return enter(request, *best->local);
  if (best) {
    if (inquiry.wants_seats()) best->info->taken += inquiry.request.party_size;
    Inquiry named = inquiry;
    named.scope = Inquiry::Scope::ThisHost;
    named.request.name = best->info->name;
    return forward(request, best->host, named);
  }
  const RoomType* type = type_of(inquiry.request);
  if (inquiry.request.create != CreateRoom::Never || (type != nullptr && !type->fixed_names.empty()))
    return create(request);
  if (type == nullptr && !inquiry.request.type.empty() && !is_known_elsewhere(inquiry.request.type))
    return finish(request, unknown_type(inquiry.request.type));
  refuse(request, DisconnectReason::NoSuchRoom, "no room that matches has a place");
}

std::optional<Disconnected> Matchmaker::find_refusal(const Request& request, LocalRoom& room) {
  const auto& [action, wanted, caller, scope, after] = request.inquiry;
  const bool is_own = request.created_room == room.id;
  if (!wanted.ticket.empty())
    return seats_.is_valid(room, wanted.ticket) ? std::nullopt : std::optional(no_such_room(wanted));
  const bool is_known = caller.needs_no_seat || seats_.has_seat(room, caller);
  const bool is_hidden = !room.info.code.empty() && !is_known && !constant_time_equal(room.info.code, wanted.code);
  if (!is_own && wanted.create != CreateRoom::Never && (is_hidden || wanted.create == CreateRoom::Always))
    return Disconnected{DisconnectReason::Refused, "there is a room '" + printable(room.info.name) + "' already"};
  if (!is_own && is_hidden) return no_such_room(wanted);
  if (!wanted.code.empty() && !constant_time_equal(room.info.code, wanted.code)) return no_such_room(wanted);
  if (wanted.party_size > room.type->max_party_size) return party_too_large(*room.type);
  if (!matches(wanted, room.info))
    return Disconnected{DisconnectReason::NoSuchRoom,
                        "the room '" + printable(room.info.name) + "' is of another type, or has other properties"};
  // Nobody could start a room with a fixed name elsewhere meanwhile.
  if (is_draining_ && !is_known && room.type->fixed_names.empty())
    return Disconnected{DisconnectReason::ServerShutDown, "the room's host is shutting down"};
  if (wanted.spectate && !caller.needs_no_seat && room.info.spectators >= room.type->spectators)
    return Disconnected{DisconnectReason::ServerFull, "the room has no place for a spectator"};
  return std::nullopt;
}

void Matchmaker::enter(Request& request, LocalRoom& room) {
  const Inquiry& inquiry = request.inquiry;
  if (const std::optional<Disconnected> refusal = find_refusal(request, room)) return finish(request, *refusal);
  request.ticket = inquiry.request.ticket;
  if (inquiry.wants_seats()) {
    auto reserved =
        seats_.reserve(room, inquiry.caller, inquiry.request.party_size, inquiry.action == wire::RoomRequest::JOIN);
    if (auto* refusal = std::get_if<Disconnected>(&reserved)) return finish(request, std::move(*refusal));
    request.ticket = std::get<std::string>(std::move(reserved));
  } else if (!request.ticket.empty()) {
    inquiry.action == wire::RoomRequest::RELEASE ? seats_.cancel(request.ticket) : seats_.renew(request.ticket);
  }
  if (room.state == LocalRoom::State::Open) return reply_with(request, room);
  request.awaited_room = room.id;
  request.delay_cause = "the room has not started in time";
}

}  // namespace mayfly::detail
