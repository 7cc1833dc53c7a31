#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <variant>

#include "inquiry.h"
#include "mayfly/core/clock.h"
#include "mayfly/room_options.h"
#include "room_table.h"

namespace mayfly::detail {

/// Reserves and hands out the places in this host's rooms.
class SeatTable {
 public:
  /// One session's place in a room.
  struct Claim {
    std::uint64_t room;
    /// Empty for a session with no seat.
    std::string holder{};
    /// The reservation that the seat came from.
    std::string ticket{};
    bool is_spectator = false;
  };

  SeatTable(RoomTable& rooms, const Clock& clock, const ServerOptions& server, const RoomOptions& options)
      : rooms_(rooms), clock_(clock), server_(server), options_(options) {}

  [[nodiscard]] bool has_seat(const LocalRoom& room, const Caller& caller) const;
  [[nodiscard]] bool is_valid(const LocalRoom& room, const std::string& ticket) const;
  /// Reserves seats for a whole party or for none of it, and returns the ticket.
  std::variant<std::string, Disconnected> reserve(LocalRoom& room, const Caller& caller, std::uint32_t party_size,
                                                  bool is_joining);
  // The ticket must be valid.
  void renew(const std::string& ticket);
  void cancel(const std::string& ticket);

  /// A player needs a valid ticket.
  std::variant<Claim, Disconnected> claim(LocalRoom& room, const Caller& caller, const std::string& ticket,
                                          bool spectate);
  /// A seat whose handshake has failed goes back to its reservation, so that the client can try again.
  void release(const Claim& claim, bool has_joined);
  /// Cancels the reservations that have run out.
  void expire();

 private:
  struct Reservation {
    std::uint64_t room;
    /// Those that have yet to be claimed.
    std::uint32_t seats;
    std::string account;
    TimePoint made_at;
    TimePoint expires_at;
  };

  /// Empty unless the caller keeps its seat when it logs in again.
  [[nodiscard]] std::string lasting_holder_of(const Caller& caller) const;
  /// Cancels the account's reservations that a new one in this room replaces.
  void make_way(const LocalRoom& room, const Caller& caller, std::uint32_t new_seats);
  [[nodiscard]] bool is_host_full(std::size_t more) const;

  RoomTable& rooms_;
  const Clock& clock_;
  const ServerOptions& server_;
  const RoomOptions& options_;
  /// By ticket.
  std::map<std::string, Reservation> reservations_;
  /// Oldest first.
  std::map<std::string, std::deque<std::string>> tickets_by_account_;
  std::size_t seatless_count_ = 0;
  std::uint64_t last_anonymous_holder_ = 0;
};

}  // namespace mayfly::detail
