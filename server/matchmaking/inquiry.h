#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>

#include "mayfly/core/connection.h"
#include "mayfly/core/rooms.h"
#include "mayfly/wire.pb.h"

namespace mayfly::detail {

struct Caller {
  /// The name is empty for an anonymous client.
  Identity identity{};
  /// As rate_limit_key() gives it.
  std::string address{};
  /// A worker or an inspector, which joins without a seat, and may join a private room.
  bool needs_no_seat = false;

  /// What limits count by. Empty for a caller that has none.
  [[nodiscard]] std::string account() const {
    if (identity.has(worker_attribute)) return {};
    return !identity.name.empty() ? "identity:" + identity.name : address;
  }
};

/// A request to the matchmaker, from a client or from another host on a client's behalf.
struct Inquiry {
  /// The numbers are those of cluster.proto.
  enum class Scope : std::uint8_t {
    Cluster,
    /// If a room is needed, this host creates it.
    CreateHere,
    /// Only this host's rooms count.
    ThisHost,
  };

  wire::RoomRequest::Action action{};
  RoomRequest request{};
  Caller caller{};
  Scope scope = Scope::Cluster;
  /// For LIST.
  std::string after{};

  [[nodiscard]] bool wants_seats() const {
    return (action == wire::RoomRequest::JOIN || action == wire::RoomRequest::RESERVE) && request.ticket.empty() &&
           !request.spectate && !caller.needs_no_seat;
  }
};

/// In a reply, an empty `url` means the host that answers.
using Answer = std::variant<wire::RoomReply, Disconnected>;
using OnAnswer = std::function<void(Answer answer)>;

}  // namespace mayfly::detail
