// The part of Matchmaker that retries and answers inquiries, and tracks each room's state.
#include "matchmaker.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/letter_case.h"
#include "protocol/protocol.h"
#include "protocol/room_messages.h"

namespace mayfly::detail {

void Matchmaker::ask(Inquiry inquiry, OnAnswer on_answer) {
  if (std::string fault = find_fault(inquiry.request); !fault.empty())
    return on_answer(Disconnected{DisconnectReason::Refused, std::move(fault)});
  if (requests_.size() >= server_.limits.max_pending_handshakes)
    return on_answer(Disconnected{DisconnectReason::Overloaded, "the host has too many requests for rooms pending"});
  // People paste codes, with white space around them.
  const bool has_code = !inquiry.request.code.empty();
  std::erase_if(inquiry.request.code,
                [](char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; });
  if (has_code && inquiry.request.code.empty())
    return on_answer(Disconnected{DisconnectReason::NoSuchRoom, "no room has that code"});
  inquiry.request.code = upper_case(inquiry.request.code);
  const TimePoint now = clock_.now();
  // The client should get a reason before its own handshake times out.
  const Duration patience = server_.limits.max_handshake_time * (inquiry.scope == Inquiry::Scope::Cluster ? 8 : 7) / 10;
  const std::uint64_t id = ++last_request_;
  advance(
      requests_.emplace(id, Request{id, std::move(inquiry), std::move(on_answer), now, now + patience}).first->second);
}

TimePoint Matchmaker::update() {
  const TimePoint now = clock_.now();
  if (now < std::min(next_sweep_, next_retry_)) return std::min(next_sweep_, next_retry_);
  next_retry_ = TimePoint::max();
  for (auto next = requests_.begin(); next != requests_.end();) {
    Request& request = next++->second;
    if (now >= request.deadline) {
      if (LocalRoom* room = rooms_.find(request.awaited_room);
          room != nullptr && seats_.is_valid(*room, request.ticket))
        seats_.cancel(request.ticket);
      refuse(request, DisconnectReason::Unavailable, request.delay_cause);
    } else if (now >= request.retry_at) {
      advance(request);
    } else {
      next_retry_ = std::min(next_retry_, request.retry_at);
    }
  }
  if (now >= next_sweep_) {
    next_sweep_ = now + keep_alive_period;
    seats_.expire();
    if (now >= next_closing_ || rooms_.revision() != swept_revision_ || is_draining_) close_empty_rooms(now);
  }
  // Without a cluster, nobody else takes these.
  if (cluster_ == nullptr) rooms_.take_changed();
  return std::min(next_sweep_, next_retry_);
}

void Matchmaker::close_empty_rooms(TimePoint now) {
  next_closing_ = TimePoint::max();
  for (auto& [name, room] : rooms_.rooms()) {
    if (room.state != LocalRoom::State::Open || !room.is_empty()) continue;
    // Subtracting, since the longest empty_time would overflow.
    const Duration left = room.type->empty_time - (now - room.empty_since);
    if (left > Duration::zero() && !is_draining_) {
      next_closing_ = std::min(next_closing_, now + std::min<Duration>(left, std::chrono::hours{1}));
      continue;
    }
    note_closing(room.id);
    launcher_.close(room);
  }
  swept_revision_ = rooms_.revision();
}

void Matchmaker::note_claimed(std::uint64_t room) {
  rooms_.find(room)->state = LocalRoom::State::Starting;
  rooms_.update(*rooms_.find(room), clock_.now());
}

void Matchmaker::note_opened(std::uint64_t room) {
  LocalRoom* opened = rooms_.find(room);
  if (opened == nullptr || opened->state != LocalRoom::State::Starting) return;
  opened->state = LocalRoom::State::Open;
  opened->empty_since = clock_.now();
  rooms_.update(*opened, clock_.now());
  for (auto next = requests_.begin(); next != requests_.end();) {
    if (Request& request = next++->second; request.awaited_room == room) reply_with(request, *opened);
  }
}

void Matchmaker::note_changed(std::uint64_t room, RoomProperties properties, bool is_locked) {
  LocalRoom* changed = rooms_.find(room);
  if (changed == nullptr) return;
  changed->info.properties = std::move(properties);
  changed->is_locked_by_game = is_locked;
  rooms_.update(*changed, clock_.now());
}

void Matchmaker::note_closing(std::uint64_t room) {
  LocalRoom* closing = rooms_.find(room);
  if (closing == nullptr) return;
  closing->state = LocalRoom::State::Closing;
  rooms_.update(*closing, clock_.now());
}

void Matchmaker::note_ended(std::uint64_t room, const std::optional<Disconnected>& refusal) {
  if (const LocalRoom* ended = rooms_.find(room)) rooms_.erase(*ended);
  for (auto next = requests_.begin(); next != requests_.end();) {
    Request& request = next++->second;
    if (request.awaited_room != room) continue;
    // The other host's listing is on its way.
    const Duration delay = std::chrono::milliseconds{10} * std::min(++request.conflict_count, 10);
    refusal ? finish(request, *refusal) : retry(request, delay, "the room's host does not answer");
  }
}

bool Matchmaker::awaits_cluster(Request& request) {
  if (!uses_cluster(request) || cluster_->state() == Cluster::State::Ready) return false;
  const std::string cause = "the host has lost touch with the rest of its cluster";
  cluster_->state() == Cluster::State::Unreachable ? refuse(request, DisconnectReason::Unavailable, cause)
                                                   : retry(request, std::chrono::milliseconds{20}, cause);
  return true;
}

void Matchmaker::forward(Request& request, std::uint64_t host, const Inquiry& inquiry) {
  request.delay_cause = "the room's host does not answer";
  cluster_->forward(host, inquiry, [this, id = request.id, host, inquiry](Answer answer) {
    if (const auto found = requests_.find(id); found != requests_.end())
      handle_forwarded(found->second, host, inquiry, std::move(answer));
  });
}

void Matchmaker::handle_forwarded(Request& request, std::uint64_t host, const Inquiry& inquiry, Answer answer) {
  using enum DisconnectReason;
  const auto* refusal = std::get_if<Disconnected>(&answer);
  if (refusal == nullptr) return finish(request, std::move(answer));
  const RoomRequest& wanted = request.inquiry.request;
  if (inquiry.scope == Inquiry::Scope::CreateHere) {
    if (refusal->reason != ServerShutDown && refusal->reason != Unavailable) return finish(request, std::move(answer));
    request.tried_hosts.insert(host);
  } else if (wanted.name.empty() && wanted.code.empty()) {
    request.tried_rooms.insert(inquiry.request.name);
  } else {
    // The room may have ended, or its host may have died, just now.
    const bool is_listed =
        cluster_->hosts().contains(host) && cluster_->hosts().at(host).rooms.contains(inquiry.request.name);
    if (is_listed) return finish(request, std::move(answer));
  }
  advance(request);
}

void Matchmaker::retry(Request& request, Duration delay, std::string cause) {
  request.awaited_room = 0;
  request.delay_cause = std::move(cause);
  request.retry_at = clock_.now() + delay;
  next_retry_ = std::min(next_retry_, request.retry_at);
}

void Matchmaker::reply_with(Request& request, const LocalRoom& room) {
  if (request.inquiry.action != wire::RoomRequest::RELEASE && !request.ticket.empty() &&
      !seats_.is_valid(room, request.ticket))
    return refuse(request, DisconnectReason::Replaced, "a later request has replaced this one");
  wire::RoomReply reply;
  *reply.add_rooms() = to_wire(room.info);
  reply.set_ticket(request.ticket);
  reply.set_lifetime_ms(
      static_cast<std::uint32_t>(std::chrono::floor<std::chrono::milliseconds>(options_.reservation_time).count()));
  finish(request, std::move(reply));
}

void Matchmaker::refuse(Request& request, DisconnectReason reason, std::string message) {
  finish(request, Disconnected{reason, std::move(message)});
}

void Matchmaker::finish(Request& request, Answer answer) {
  const OnAnswer on_answer = std::move(request.on_answer);
  requests_.erase(request.id);
  on_answer(std::move(answer));
}

}  // namespace mayfly::detail
