#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>

#include "connector.h"
#include "mayfly/matchmaking.h"
#include "session/room_inquiry.h"

namespace mayfly::detail {

/// Runs a client's matchmaking requests on its Connector, and renews its reservation.
class RoomClient final : public Matchmaking {
 public:
  /// The arguments must outlive it. Each request reads the URL and the credentials from `options` anew.
  RoomClient(Connector& connector, const ClientOptions& options);
  RoomClient(const RoomClient&) = delete;
  RoomClient& operator=(const RoomClient&) = delete;
  /// Fails the requests that are pending.
  ~RoomClient();

  Pending<std::vector<RoomInfo>> list(const RoomQuery& query) override;
  Pending<RoomInfo> create(const RoomRequest& room) override;
  Pending<Seat> reserve(const RoomRequest& room) override;
  void release() override;

  /// Stops renewing a reservation in this room.
  void note_joined(const std::string& room);
  /// Blocks until `is_ready` returns true.
  void wait_until(const std::function<bool()>& is_ready);

 private:
  /// The host and the credentials, as they were when the game made the request.
  struct Route {
    Transport transport;
    Credentials credentials;
  };
  using OnReply = std::function<void(const Result<wire::RoomReply>&)>;

  struct Request {
    RoomInquiry inquiry;
    OnReply on_reply;
  };

  struct Hold {
    Route route;
    Seat seat;
    Duration period;
    TimePoint renew_at;
  };

  [[nodiscard]] Result<Route> route_for(const RoomRequest& room) const;
  void send(Route route, wire::RoomRequest request, OnReply on_reply);
  void list_page(const Route& route, wire::RoomRequest request, std::vector<RoomInfo> rooms,
                 const Pending<std::vector<RoomInfo>>& pending);
  void send_ticket(const Hold& hold, wire::RoomRequest::Action action, OnReply on_reply);
  void update();

  Connector& connector_;
  const ClientOptions& options_;
  /// A copy, since the keep-alive thread must not read `options_`.
  SessionOptions session_options_;
  std::list<Request> requests_;
  std::optional<Hold> hold_;
  /// Counts reserve() and release(), so that only the latest reservation is held.
  std::uint64_t generation_ = 0;
};

}  // namespace mayfly::detail
