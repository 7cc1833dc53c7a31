#include "room_acceptor.h"

#include <atomic>

#include "net/address.h"
#include "net/url.h"
#include "protocol/room_messages.h"

namespace mayfly::detail {
namespace {

RoutedConnection route(PendingConnection& pending) {
  RoutedConnection routed{pending.stream->release_link(), std::move(pending.hello.value()), std::move(pending.slot)};
  pending.stream.reset();
  return routed;
}

}  // namespace

void RoomAcceptor::close(const Disconnected& why) {
  handshakes_.close(why);
  for (const PendingConnection& pending : waiting_) pending.stream->close(why);
}

void RoomAcceptor::handle_hello(PendingConnection& pending) {
  const wire::Hello& hello = pending.hello.value();
  MessageStream& stream = *pending.stream;
  if (!hello.has_room())
    return stream.close(DisconnectReason::NoSuchRoom,
                        "this server hosts rooms, so name one (--room, or ClientOptions::room)");
  if (hello.has_resume()) return route_resume(pending);

  Inquiry inquiry{hello.room().action(), from_wire(hello.room())};
  inquiry.after = hello.room().after();
  if (!wire::RoomRequest::Action_IsValid(inquiry.action))
    return stream.close(DisconnectReason::ProtocolError, "the client's request for a room is malformed");
  if (inquiry.action != wire::RoomRequest::RENEW && inquiry.action != wire::RoomRequest::RELEASE) {
    if (authenticator_.awaits_keys(pending, hello)) return;
    std::optional<Identity> identity = authenticator_.identify(stream, hello);
    if (!identity) return;
    const Result<Url> from = Url::parse(stream.address());
    const bool needs_no_seat = hello.inspects() || identity->has(worker_attribute);
    inquiry.caller = {std::move(*identity), from ? rate_limit_key(from->host) : stream.address(), needs_no_seat};
  }
  const auto entry = waiting_.insert(waiting_.end(), std::move(pending));
  matchmaker_.ask(inquiry, [this, entry, caller = inquiry.caller](Answer answer) {
    handle_answer(*entry, caller, std::move(answer));
    waiting_.erase(entry);
  });
}

// The room checks the proof. If the room has gone, the client asks again as a newcomer.
void RoomAcceptor::route_resume(PendingConnection& pending) {
  const LocalRoom* room = matchmaker_.rooms().find(pending.hello.value().room().name());
  room != nullptr && room->state == LocalRoom::State::Open ? hand_over_(*room, route(pending))
                                                           : reply_and_drop(pending, {});
}

void RoomAcceptor::handle_answer(PendingConnection& pending, const Caller& caller, Answer answer) {
  const auto* reply = std::get_if<wire::RoomReply>(&answer);
  if (reply == nullptr) {
    pending.stream->close(std::get<Disconnected>(answer));
  } else if (reply->url().empty() && pending.hello.value().room().action() == wire::RoomRequest::JOIN) {
    if (!pending.stream->end()) join(pending, caller, *reply);
  } else {
    reply_and_drop(pending, *reply);
  }
  if (pending.stream) handshakes_.drop_rejected(pending);
}

void RoomAcceptor::join(PendingConnection& pending, const Caller& caller, const wire::RoomReply& reply) {
  LocalRoom& room = *matchmaker_.rooms().find(reply.rooms(0).name());
  SeatTable& seats = matchmaker_.seats();
  const wire::RoomRequest& request = pending.hello.value().room();
  const bool spectates = request.spectate() && request.ticket().empty();
  const bool has_own_ticket = !request.ticket().empty();
  auto claimed = seats.claim(room, caller, reply.ticket(), spectates);
  // Nobody else has this ticket, so a seat must not go back to it.
  if (!has_own_ticket && seats.is_valid(room, reply.ticket())) seats.cancel(reply.ticket());
  if (const auto* refusal = std::get_if<Disconnected>(&claimed)) return pending.stream->close(*refusal);

  RoutedConnection routed = route(pending);
  routed.identity = caller.identity;
  if (spectates) routed.identity->attributes.emplace_back(spectator_attribute);
  routed.room = to_wire(room.info);
  const auto has_joined = std::make_shared<std::atomic<bool>>(false);
  routed.on_ready = [has_joined] { *has_joined = true; };
  routed.seat = Registration(nullptr, [mailbox = mailbox_, &seats, has_joined,
                                       claim = std::get<SeatTable::Claim>(claimed)](void* /*nothing*/) {
    mailbox->post([&seats, claim, has_joined = has_joined->load()] { seats.release(claim, has_joined); });
  });
  hand_over_(room, std::move(routed));
}

void RoomAcceptor::reply_and_drop(PendingConnection& pending, const wire::RoomReply& reply) {
  pending.stream->send(MessageKind::RoomReply, {reply.SerializeAsString()});
  handshakes_.drop_answered(pending);
  pending.stream.reset();
}

}  // namespace mayfly::detail
