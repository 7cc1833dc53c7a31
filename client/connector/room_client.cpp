#include "room_client.h"

#include <algorithm>
#include <utility>

#include "outcome.h"
#include "protocol/room_messages.h"

namespace mayfly::detail {
namespace {

/// A reservation then survives two renewals that fail.
constexpr int renewals_per_lifetime = 4;
constexpr Duration shortest_renewal_period = keep_alive_period;

void ignore_reply(const Result<wire::RoomReply>& /*reply*/) {}

Result<RoomInfo> only_room_of(const Result<wire::RoomReply>& reply) {
  if (!reply) return reply.error();
  if (reply->rooms_size() != 1) return Error{ErrorCode::Malformed, "the host's reply names no room"};
  return from_wire(reply->rooms(0));
}

}  // namespace

RoomClient::RoomClient(Connector& connector, const ClientOptions& options)
    : connector_(connector), options_(options), session_options_(session_options_of(options)) {
  const auto lock = connector_.lock();
  connector_.after_poll = [this] { update(); };
}

RoomClient::~RoomClient() {
  const auto lock = connector_.lock();
  connector_.after_poll = nullptr;
  for (const Request& request : std::exchange(requests_, {}))
    request.on_reply(Error{ErrorCode::Stopped, "the client was destroyed"});
}

Pending<std::vector<RoomInfo>> RoomClient::list(const RoomQuery& query) {
  const auto lock = connector_.lock();
  const Pending<std::vector<RoomInfo>> pending;
  const RoomRequest request{.type = query.type, .where = query.where, .within = query.within};
  const Result<Route> route = route_for(request);
  route ? list_page(*route, to_wire(request, wire::RoomRequest::LIST), {}, pending) : pending.resolve(route.error());
  return pending;
}

void RoomClient::list_page(const Route& route, wire::RoomRequest request, std::vector<RoomInfo> rooms,
                           const Pending<std::vector<RoomInfo>>& pending) {
  send(route, request, [=, this, rooms = std::move(rooms)](const Result<wire::RoomReply>& reply) mutable {
    // More than any fleet has. It bounds the memory that a host can make this client use.
    constexpr std::size_t max_rooms = 1'000'000;
    if (!reply) return pending.resolve(reply.error());
    for (const wire::RoomInfo& room : reply->rooms()) rooms.push_back(from_wire(room));
    if (!reply->has_more() || reply->rooms().empty()) return pending.resolve(std::move(rooms));
    if (rooms.size() > max_rooms) return pending.resolve(Error{ErrorCode::LimitExceeded, "the list is too long"});
    request.set_after(rooms.back().name);
    list_page(route, std::move(request), std::move(rooms), pending);
  });
}

Pending<RoomInfo> RoomClient::create(const RoomRequest& room) {
  const auto lock = connector_.lock();
  const Pending<RoomInfo> pending;
  RoomRequest request = room;
  if (request.create == CreateRoom::Never) request.create = CreateRoom::Always;
  if (Result<Route> route = route_for(request)) {
    send(std::move(*route), to_wire(request, wire::RoomRequest::CREATE),
         [pending](const Result<wire::RoomReply>& reply) { pending.resolve(only_room_of(reply)); });
  } else {
    pending.resolve(route.error());
  }
  return pending;
}

Pending<Seat> RoomClient::reserve(const RoomRequest& room) {
  const auto lock = connector_.lock();
  const Pending<Seat> pending;
  const Result<Route> route = route_for(room);
  if (!route) {
    pending.resolve(route.error());
    return pending;
  }
  if (hold_ && hold_->seat.ticket == room.ticket) hold_.reset();
  release();
  send(*route, to_wire(room, wire::RoomRequest::RESERVE),
       [this, pending, route = *route, generation = generation_](const Result<wire::RoomReply>& reply) {
         const Result<RoomInfo> found = only_room_of(reply);
         if (!found) return pending.resolve(found.error());
         const Duration lifetime = std::chrono::milliseconds{reply->lifetime_ms()};
         const Duration period = std::max(lifetime / renewals_per_lifetime, shortest_renewal_period);
         const Hold hold{route, {*found, reply->ticket()}, period, connector_.network().now() + period};
         if (generation != generation_) {
           if (!hold_ || hold_->seat.ticket != hold.seat.ticket)
             send_ticket(hold, wire::RoomRequest::RELEASE, ignore_reply);
           return pending.resolve(Error{ErrorCode::Stopped, "the reservation was released or replaced"});
         }
         if (!hold.seat.ticket.empty()) hold_ = hold;
         pending.resolve(hold.seat);
       });
  return pending;
}

void RoomClient::release() {
  const auto lock = connector_.lock();
  ++generation_;
  if (const std::optional<Hold> hold = std::exchange(hold_, std::nullopt))
    send_ticket(*hold, wire::RoomRequest::RELEASE, ignore_reply);
}

void RoomClient::note_joined(const std::string& room) {
  const auto lock = connector_.lock();
  if (hold_ && hold_->seat.room.name == room) hold_.reset();
}

void RoomClient::wait_until(const std::function<bool()>& is_ready) {
  const auto lock = connector_.lock();
  Network& network = connector_.network();
  for (connector_.poll(); !is_ready(); connector_.poll()) network.poll_until(network.now() + keep_alive_period);
}

auto RoomClient::route_for(const RoomRequest& room) const -> Result<Route> {
  if (std::string fault = find_fault(room); !fault.empty()) return Error{ErrorCode::InvalidArgument, std::move(fault)};
  if (options_.url.starts_with(replay_scheme)) return Error{ErrorCode::InvalidArgument, "a replay has no rooms"};
  const Result<Destination> destination = Destination::make(options_.url, options_);
  if (!destination) return destination.error();
  return Route{destination->transport(connector_.network()), {options_.join_payload, options_.token}};
}

void RoomClient::send(Route route, wire::RoomRequest request, OnReply on_reply) {
  route.credentials.room = std::move(request);
  requests_.push_back(
      {{connector_.network(), session_options_, route.transport, std::move(route.credentials)}, std::move(on_reply)});
  connector_.start_polling();
}

void RoomClient::send_ticket(const Hold& hold, wire::RoomRequest::Action action, OnReply on_reply) {
  // The ticket is proof enough, and the token may have expired meanwhile.
  send({hold.route.transport, {}}, to_wire({.name = hold.seat.room.name, .ticket = hold.seat.ticket}, action),
       std::move(on_reply));
}

void RoomClient::update() {
  if (const TimePoint now = connector_.network().now(); hold_ && now >= hold_->renew_at) {
    hold_->renew_at = now + hold_->period;
    send_ticket(*hold_, wire::RoomRequest::RENEW, [this, ticket = hold_->seat.ticket](const auto& reply) {
      if (!reply && reply.error().code == ErrorCode::NotFound && hold_ && hold_->seat.ticket == ticket) hold_.reset();
    });
  }
  for (auto request = requests_.begin(); request != requests_.end();) {
    const std::optional<RoomInquiry::Answer> answer = request->inquiry.update();
    if (!answer) {
      ++request;
      continue;
    }
    if (const auto* end = std::get_if<Disconnected>(&*answer)) {
      const ErrorCode code = error_code_of(end->reason, /*was_connected=*/false);
      request->on_reply(Error{code, request->inquiry.address() + ": " + ensure_printable(end->message)});
    } else {
      request->on_reply(std::get<wire::RoomReply>(*answer));
    }
    request = requests_.erase(request);
  }
}

}  // namespace mayfly::detail
