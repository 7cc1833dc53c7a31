#include "seat_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "net/keys.h"

namespace mayfly::detail {
namespace {

/// One identity must not be able to fill a host's rooms with reservations.
constexpr std::size_t max_reservations_per_identity = 4;

std::string random_ticket() {
  const std::string key = random_key();
  return fmt::format("{:02x}", fmt::join(std::span(reinterpret_cast<const unsigned char*>(key.data()), 16), ""));
}

Disconnected host_full() { return {DisconnectReason::ServerFull, "the server is full"}; }

}  // namespace

std::string SeatTable::lasting_holder_of(const Caller& caller) const {
  const bool lasts = !caller.identity.name.empty() && server_.second_login != SecondLogin::Allow;
  return lasts ? "identity:" + caller.identity.name : "";
}

bool SeatTable::has_seat(const LocalRoom& room, const Caller& caller) const {
  return room.holders.contains(lasting_holder_of(caller));
}

bool SeatTable::is_valid(const LocalRoom& room, const std::string& ticket) const {
  const auto found = reservations_.find(ticket);
  return found != reservations_.end() && found->second.room == room.id;
}

bool SeatTable::is_host_full(std::size_t more) const {
  return rooms_.occupant_count() + seatless_count_ + more > server_.limits.max_connections;
}

auto SeatTable::reserve(LocalRoom& room, const Caller& caller, std::uint32_t party_size, bool is_joining)
    -> std::variant<std::string, Disconnected> {
  const std::uint32_t seats = party_size - (has_seat(room, caller) ? 1 : 0);
  if (seats != 0 && room.info.is_locked) return Disconnected{DisconnectReason::Refused, "the room is locked"};
  // A guest that is joining has a connection open, and the limit on those bounds its reservations.
  const std::string account = is_joining && caller.identity.name.empty() ? "" : caller.account();
  if (!account.empty()) make_way(room, caller, seats);
  if (seats > room.info.seats - room.info.taken) {
    return Disconnected{DisconnectReason::ServerFull,
                        party_size == 1 ? "the room is full" : "the room has too few seats for the party"};
  }
  if (is_host_full(seats)) return host_full();

  std::string ticket = random_ticket();
  const TimePoint now = clock_.now();
  reservations_[ticket] = {room.id, seats, account, now, now + options_.reservation_time};
  if (!account.empty()) tickets_by_account_[account].push_back(ticket);
  room.reserved += seats;
  rooms_.update(room, now);
  return ticket;
}

void SeatTable::make_way(const LocalRoom& room, const Caller& caller, std::uint32_t new_seats) {
  const auto found = tickets_by_account_.find(caller.account());
  if (found == tickets_by_account_.end()) return;
  // Many guests may share an address, which may reserve as many seats as it may have connections.
  const bool is_guest = caller.identity.name.empty();
  const std::size_t most = is_guest ? server_.limits.max_connections_per_address : max_reservations_per_identity;
  const auto weight_of = [is_guest](std::uint32_t seats) { return is_guest ? std::max(seats, 1U) : 1U; };
  std::size_t weight = weight_of(new_seats);
  for (const std::string& ticket : found->second) weight += weight_of(reservations_.at(ticket).seats);

  // Once the caller has its own seat, the rest of its reservation is its party's.
  const bool replaces = !lasting_holder_of(caller).empty() && !has_seat(room, caller);
  for (const std::string& ticket : std::deque(found->second)) {
    if (weight <= most && !(replaces && is_valid(room, ticket))) continue;
    weight -= weight_of(reservations_.at(ticket).seats);
    cancel(ticket);
  }
}

void SeatTable::renew(const std::string& ticket) {
  Reservation& reservation = reservations_.at(ticket);
  reservation.expires_at =
      std::max(reservation.expires_at,
               std::min(clock_.now() + options_.reservation_time, reservation.made_at + options_.longest_reservation));
}

void SeatTable::cancel(const std::string& ticket) {
  const auto node = reservations_.extract(ticket);
  const Reservation& reservation = node.mapped();
  if (const auto tickets = tickets_by_account_.find(reservation.account); tickets != tickets_by_account_.end()) {
    std::erase(tickets->second, node.key());
    if (tickets->second.empty()) tickets_by_account_.erase(tickets);
  }
  LocalRoom* room = rooms_.find(reservation.room);
  if (room == nullptr || reservation.seats == 0) return;
  room->reserved -= reservation.seats;
  rooms_.update(*room, clock_.now());
}

auto SeatTable::claim(LocalRoom& room, const Caller& caller, const std::string& ticket, bool spectate)
    -> std::variant<Claim, Disconnected> {
  Claim claim{room.id};
  if (caller.needs_no_seat || spectate) {
    if (is_host_full(1)) return host_full();
    claim.is_spectator = !caller.needs_no_seat;
    if (claim.is_spectator && room.info.spectators >= room.type->spectators)
      return Disconnected{DisconnectReason::ServerFull, "the room has no place for a spectator"};
    claim.is_spectator ? void(++room.info.spectators) : void(++seatless_count_);
  } else {
    claim.holder = lasting_holder_of(caller);
    if (!has_seat(room, caller)) {
      Reservation& reservation = reservations_.at(ticket);
      if (reservation.seats == 0)
        return Disconnected{DisconnectReason::ServerFull, "all of the reservation's seats have been claimed"};
      --reservation.seats;
      --room.reserved;
      claim.ticket = ticket;
    }
    if (claim.holder.empty()) claim.holder = std::to_string(++last_anonymous_holder_);
    ++room.holders[claim.holder];
  }
  rooms_.update(room, clock_.now());
  return claim;
}

void SeatTable::release(const Claim& claim, bool has_joined) {
  if (claim.holder.empty() && !claim.is_spectator) --seatless_count_;
  LocalRoom* room = rooms_.find(claim.room);
  if (room == nullptr) return;
  if (claim.is_spectator) --room->info.spectators;
  if (!claim.holder.empty() && --room->holders.at(claim.holder) == 0) {
    room->holders.erase(claim.holder);
    if (!has_joined && is_valid(*room, claim.ticket)) {
      ++reservations_.at(claim.ticket).seats;
      ++room->reserved;
    }
  }
  rooms_.update(*room, clock_.now());
}

void SeatTable::expire() {
  const TimePoint now = clock_.now();
  for (auto next = reservations_.begin(); next != reservations_.end();) {
    auto& [ticket, reservation] = *next++;
    const LocalRoom* room = rooms_.find(reservation.room);
    // The time that a room takes to start is not the client's.
    if (room != nullptr && room->state < LocalRoom::State::Open)
      reservation.expires_at = now + options_.reservation_time;
    if (room == nullptr || now >= reservation.expires_at) cancel(ticket);
  }
}

}  // namespace mayfly::detail
