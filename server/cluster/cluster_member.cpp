#include "cluster_member.h"

#include <spdlog/logger.h>

#include <utility>

#include "protocol/goodbye_text.h"
#include "protocol/identity.h"
#include "protocol/room_messages.h"
#include "protocol/wire_enums.h"

namespace mayfly::detail {
namespace {

using std::chrono::milliseconds;

constexpr Duration heartbeat_period = milliseconds{500};
/// A host that has been silent for this long is no longer listed.
constexpr Duration silence_limit = milliseconds{2500};
/// Time for every host to answer a newcomer.
constexpr Duration synchronizing_time = milliseconds{300};
/// Hosts reconnect one by one after the broker has been down.
constexpr Duration resynchronizing_time = milliseconds{1000};
constexpr Duration shortest_full_update_period = milliseconds{100};
/// Longer than any matchmaker waits for an answer by default.
constexpr Duration longest_answer_time = std::chrono::minutes{1};
/// The largest listings then stay under NATS's limit of 1 MiB a message.
constexpr int max_rooms_per_update = 128;

std::string subject_of(std::uint64_t fleet, std::uint64_t host) {
  return fmt::format("mayfly.{:x}.{}", fleet, host == 0 ? "all" : fmt::format("{:x}", host));
}

}  // namespace

std::vector<std::string> ClusterMember::subjects_of(const Identity& identity) {
  return {subject_of(identity.fleet, 0), subject_of(identity.fleet, identity.host)};
}

ClusterMember::ClusterMember(Identity identity, MessageBus& bus, Matchmaker& matchmaker, const Clock& clock,
                             spdlog::logger& logger)
    : identity_(std::move(identity)),
      bus_(bus),
      matchmaker_(matchmaker),
      clock_(clock),
      logger_(logger),
      updated_at_(clock.now()) {
  matchmaker_.set_cluster(this);
  update();
}

ClusterMember::~ClusterMember() {
  matchmaker_.set_cluster(nullptr);
  cluster::Message message;
  message.set_is_leaving(true);
  send(0, std::move(message));
}

void ClusterMember::send(std::uint64_t host, cluster::Message message) {
  message.set_host(identity_.host);
  bus_.publish(subject_of(identity_.fleet, host), message.SerializeAsString());
}

void ClusterMember::ask_for_all_rooms(std::uint64_t host) {
  cluster::Message message;
  message.set_wants_all_rooms(true);
  send(host, std::move(message));
}

void ClusterMember::update() {
  follow_connection();
  const TimePoint now = clock_.now();
  if (state_ == State::Unreachable) return void(matchmaker_.rooms().take_changed());
  if (now >= synchronized_at_) state_ = State::Ready;
  for (auto next = contacts_.begin(); next != contacts_.end();) {
    if (const auto [host, contact] = *next++; now - contact.heard_at >= silence_limit) forget(host);
  }
  if (!forwarded_.empty() && now - forwarded_.begin()->second.sent_at >= longest_answer_time)
    fail_forwarded([now](const Forwarded& each) { return now - each.sent_at >= longest_answer_time; });

  const bool sends_all = must_send_all_rooms_ && now >= may_send_all_rooms_at_;
  if (sends_all) {
    must_send_all_rooms_ = false;
    may_send_all_rooms_at_ = now + shortest_full_update_period;
  }
  announce(sends_all);
}

void ClusterMember::follow_connection() {
  const TimePoint now = clock_.now();
  const bool was_paused = now - std::exchange(updated_at_, now) >= silence_limit;
  const bool is_connected = bus_.is_connected();
  if (is_connected == (state_ != State::Unreachable) && !was_paused) return;
  if (!is_connected && state_ != State::Unreachable)
    logger_.error("the cluster's broker cannot be reached; rooms go on, and matchmaking fails until it is back");
  if (is_connected && state_ == State::Unreachable && has_been_connected_) logger_.info("the cluster's broker is back");
  state_ = is_connected ? State::Synchronizing : State::Unreachable;
  while (!contacts_.empty()) forget(contacts_.begin()->first);
  if (!is_connected) return;
  synchronized_at_ = now + (std::exchange(has_been_connected_, true) ? resynchronizing_time : synchronizing_time);
  must_send_all_rooms_ = true;
  ask_for_all_rooms(0);
}

void ClusterMember::announce(bool is_first) {
  RoomTable& rooms = matchmaker_.rooms();
  std::set<std::string> names = rooms.take_changed();
  if (is_first) {
    for (const auto& [name, room] : rooms.rooms()) names.insert(name);
  }
  const bool has_begun_draining = std::exchange(was_draining_, matchmaker_.is_draining()) != matchmaker_.is_draining();
  if (names.empty() && !is_first && !has_begun_draining && clock_.now() < next_heartbeat_) return;
  next_heartbeat_ = clock_.now() + heartbeat_period;
  do {
    cluster::Message message;
    cluster::HostUpdate& update = *message.mutable_update();
    update.set_sequence(++sequence_);
    update.set_is_first(std::exchange(is_first, false));
    update.set_url(identity_.public_url);
    for (const std::string& type : matchmaker_.creatable_types()) update.add_creatable_types(type);
    update.set_is_draining(matchmaker_.is_draining());
    update.set_load(rooms.load());
    for (int count = 0; count < max_rooms_per_update && !names.empty(); ++count) {
      const std::string name = std::move(names.extract(names.begin()).value());
      const LocalRoom* room = rooms.find(name);
      if (room == nullptr || room->state == LocalRoom::State::Claiming || room->state == LocalRoom::State::Closing) {
        update.add_ended_rooms(name);
        continue;
      }
      cluster::Listing& listing = *update.add_rooms();
      *listing.mutable_info() = to_wire(room->info);
      listing.set_creator(room->creator.substr(0, 1024));
      listing.set_is_open(room->state == LocalRoom::State::Open);
    }
    send(0, std::move(message));
  } while (!names.empty());
}

void ClusterMember::receive(const std::string& bytes) {
  cluster::Message message;
  if (!message.ParseFromString(bytes) || message.host() == identity_.host || message.host() == 0) return;
  follow_connection();
  if (message.has_update()) handle(message.host(), message.update());
  if (message.has_inquiry()) handle(message.host(), message.inquiry());
  if (message.has_answer()) handle(message.answer());
  if (message.is_leaving()) forget(message.host());
  must_send_all_rooms_ = must_send_all_rooms_ || message.wants_all_rooms();
}

void ClusterMember::handle(std::uint64_t host, const cluster::HostUpdate& update) {
  Contact& contact = contacts_[host];
  contact.heard_at = clock_.now();
  const bool is_next = update.is_first() || (contact.sequence != 0 && update.sequence() == contact.sequence + 1);
  contact.sequence = is_next ? update.sequence() : 0;
  if (!is_next) ask_for_all_rooms(host);

  RemoteHost& known = hosts_[host];
  known.url = update.url();
  known.creatable_types = {update.creatable_types().begin(), update.creatable_types().end()};
  known.is_draining = update.is_draining();
  known.load = update.load();
  if (update.is_first()) known.rooms.clear();
  for (const std::string& name : update.ended_rooms()) known.rooms.erase(name);
  for (const cluster::Listing& listing : update.rooms()) {
    const auto [entry, is_new] = known.rooms.try_emplace(listing.info().name());
    entry->second = {from_wire(listing.info()), listing.creator(), listing.is_open(),
                     is_new ? clock_.now() : entry->second.first_seen};
  }
}

void ClusterMember::forget(std::uint64_t host) {
  contacts_.erase(host);
  hosts_.erase(host);
  fail_forwarded([host](const Forwarded& each) { return each.host == host; });
}

void ClusterMember::fail_forwarded(const std::function<bool(const Forwarded&)>& test) {
  std::vector<OnAnswer> failed;
  for (auto next = forwarded_.begin(); next != forwarded_.end();) {
    if (const auto entry = next++; test(entry->second))
      failed.push_back(std::move(forwarded_.extract(entry).mapped().on_answer));
  }
  for (const OnAnswer& on_answer : failed)
    on_answer(Disconnected{DisconnectReason::Unavailable, "the room's host does not answer"});
}

void ClusterMember::forward(std::uint64_t host, const Inquiry& inquiry, OnAnswer on_answer) {
  cluster::Message message;
  cluster::Inquiry& sent = *message.mutable_inquiry();
  sent.set_id(++last_inquiry_);
  *sent.mutable_request() = to_wire(inquiry.request, inquiry.action);
  to_wire(inquiry.caller.identity, *sent.mutable_identity());
  sent.set_address(inquiry.caller.address);
  sent.set_needs_no_seat(inquiry.caller.needs_no_seat);
  sent.set_scope(static_cast<std::uint32_t>(inquiry.scope));
  forwarded_[last_inquiry_] = {host, clock_.now(), std::move(on_answer)};
  send(host, std::move(message));
}

void ClusterMember::handle(std::uint64_t host, const cluster::Inquiry& message) {
  const bool creates = message.scope() == static_cast<std::uint32_t>(Inquiry::Scope::CreateHere);
  Inquiry inquiry{message.request().action(),
                  from_wire(message.request()),
                  {from_wire(message.identity()), message.address(), message.needs_no_seat()},
                  creates ? Inquiry::Scope::CreateHere : Inquiry::Scope::ThisHost};
  matchmaker_.ask(std::move(inquiry), [this, host, id = message.id()](Answer answer) {
    cluster::Message response;
    cluster::Answer& sent = *response.mutable_answer();
    sent.set_id(id);
    if (auto* reply = std::get_if<wire::RoomReply>(&answer)) {
      if (reply->url().empty()) reply->set_url(identity_.public_url);
      *sent.mutable_reply() = std::move(*reply);
    } else {
      sent.mutable_refusal()->set_reason(static_cast<std::uint32_t>(std::get<Disconnected>(answer).reason));
      sent.mutable_refusal()->set_message(std::get<Disconnected>(answer).message);
    }
    // The asker should know of a new room by the time that it has the answer.
    if (state_ != State::Unreachable) announce(/*is_first=*/false);
    send(host, std::move(response));
  });
}

void ClusterMember::handle(const cluster::Answer& message) {
  const auto forwarded = forwarded_.extract(message.id());
  if (!forwarded) return;
  if (message.has_reply()) return forwarded.mapped().on_answer(message.reply());
  const wire::Goodbye& refusal = message.refusal();
  const bool is_known = message.has_refusal() && is_wire_reason(refusal.reason());
  forwarded.mapped().on_answer(
      Disconnected{is_known ? static_cast<DisconnectReason>(refusal.reason()) : DisconnectReason::Unavailable,
                   goodbye_text(refusal.message())});
}

}  // namespace mayfly::detail
