#pragma once

#include <spdlog/fwd.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "access/access_control.h"
#include "access/authority_table.h"
#include "mayfly/core/time.h"
#include "mayfly/limits.h"
#include "peers/monitor.h"
#include "peers/room_peer.h"
#include "protocol/replica.h"

namespace mayfly::detail {

inline bool is_world_command(const wire::Request& request) {
  return request.component() == 0 && request.command() >= first_world_command_id;
}

/// Routes each request to the peer with authority, at most once, and returns the first answer to the caller.
class Router {
 public:
  struct Reply {
    CommandStatus status;
    std::string payload;
  };
  struct EndedRoute {
    std::uint64_t route;
    CommandStatus status;
  };

  /// Is told of every request and its outcome, identified by the caller's request id.
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void called(PeerId caller, const wire::Request& request) = 0;
    virtual void answered(PeerId caller, std::uint64_t id, CommandStatus status, std::string_view payload) = 0;
  };

  /// Takes the response in place of the caller, whose own server has a route for the request too.
  using ReplyTo = std::function<void(CommandStatus status, std::string_view payload, Authors authors)>;

  /// Takes requests to the server that can handle them, and ends their routes with conclude().
  class Forwarder {
   public:
    virtual ~Forwarder() = default;
    [[nodiscard]] virtual bool must_forward(const RoomPeer& caller, const wire::Request& request) const = 0;
    virtual void forward(std::uint64_t route, PeerId caller, const wire::Request& request, TimePoint deadline) = 0;
  };

  Router(Journal& journal, const PeerTable& peers, const AccessControl& access_control,
         const AuthorityTable& authorities, const Limits& limits, spdlog::logger& logger)
      : journal_(journal),
        replica_(journal.replica()),
        peer_table_(peers),
        access_control_(access_control),
        authorities_(authorities),
        limits_(limits),
        logger_(logger) {}

  /// Call it before anything else.
  void set_observer(Observer& observer) { observer_ = &observer; }
  void set_monitor(Monitor* monitor) { monitor_ = monitor; }
  /// For a world that servers share. No two servers use the same route.
  void set_forwarder(Forwarder& forwarder, std::uint64_t last_route) {
    forwarder_ = &forwarder;
    last_id_ = last_route;
  }
  [[nodiscard]] bool must_forward(const RoomPeer& caller, const wire::Request& request) const {
    return forwarder_ != nullptr && forwarder_->must_forward(caller, request);
  }
  /// Holds the request, and passes it to the forwarder.
  void forward(RoomPeer& caller, const wire::Request& request, TimePoint now);
  /// An id for a request that another server has routed to a client of this one.
  std::uint64_t take_route() { return ++last_id_; }
  [[nodiscard]] bool has_routes_to(RowRef row) const { return !routes_to(row).empty(); }

  /// From now on durable answers are held until release(). Without this call they fail.
  void expect_store() { has_store_ = true; }
  /// Visits each pending request as its caller sent it, without the payload.
  void each_pending(const std::function<void(PeerId caller, const wire::Request& request)>& visit) const;

  /// Returns the failure reply if the request cannot start. A request with no time left gets Timeout.
  [[nodiscard]] std::optional<Reply> refusal(const RoomPeer& caller, const wire::Request& request,
                                             bool is_forwarded = false);
  /// Tells the observer of a new request. Follow it with reply_at_once() or open().
  void note_request(const RoomPeer& caller, const wire::Request& request) { observer_->called(caller.id(), request); }
  void reply_at_once(RoomPeer& caller, const wire::Request& request, const Reply& reply);
  /// The route that open() will use.
  [[nodiscard]] std::uint64_t next_route() const { return last_id_ + 1; }
  /// Delivers a request that has no refusal(). A world command is instead held until conclude().
  void open(RoomPeer& caller, const wire::Request& request, TimePoint now, ReplyTo reply_to = nullptr);
  /// The held world commands that have ended since the last call, with any outcome.
  std::vector<EndedRoute> take_ended_world_commands() { return std::exchange(ended_world_commands_, {}); }

  /// The command that `handler` has yet to answer under this route, or null if an answer would be dropped.
  [[nodiscard]] const CommandType* awaited_from(PeerId handler, std::uint64_t route) const;
  void answer(PeerId handler, std::uint64_t route, CommandStatus status, std::string_view payload);

  void answer(PeerId handler, const wire::Response& response);

  /// The routes whose durable answers have been held since the last call.
  std::vector<std::uint64_t> take_held() { return std::exchange(held_, {}); }
  [[nodiscard]] bool is_pending(std::uint64_t route) const { return routes_.contains(route); }
  // These end a held route, unless it has already ended. release() sends the handler's held answer.
  void release(std::uint64_t route);
  void conclude(std::uint64_t route, const Reply& reply, Authors authors = 0);

  void holder_changed(RowRef row);
  void forget_row(RowRef row);
  /// Requests already delivered to a handler stay open for a few seconds, so that a group which answers one is not
  /// undone.
  void forget_caller(PeerId caller, TimePoint now);
  [[nodiscard]] bool awaits_worker(PeerId caller) const;
  /// Callers enforce their own timeouts, so this only frees memory and rejects late answers.
  void expire(TimePoint now);

 private:
  struct Route {
    PeerId caller;
    std::uint64_t callers_id;
    const CommandType* type;
    std::uint64_t entity;
    /// None for a command to the server.
    std::optional<RowRef> row;
    TimePoint deadline;
    /// None while the request waits for a handover to end, or is held.
    std::optional<PeerId> handler;
    wire::Request request;
    Journal::Stamp submitted;
    std::string held_response{};
    /// The caller has disconnected, so the answer is discarded.
    bool is_abandoned = false;
    /// Whose changes precede the response.
    PeerId answered_by = PeerId::Server;
    Authors authors = server_itself;
    ReplyTo reply_to{};
  };

  std::uint64_t add_route(const RoomPeer& caller, const wire::Request& request, std::optional<RowRef> row,
                          TimePoint now);
  void deliver(Route& route);
  void report_end(const Route& route, CommandStatus status, std::string_view payload) const;
  void respond(std::uint64_t id, CommandStatus status, std::string_view payload);
  void respond_after_changes(std::uint64_t route, CommandStatus status, std::string_view payload);
  /// Ends a route without telling its caller.
  void finish(std::uint64_t id, CommandStatus status, std::string_view payload);
  [[nodiscard]] std::vector<std::uint64_t> routes_to(RowRef row) const;

  Journal& journal_;
  Replica& replica_;
  const PeerTable& peer_table_;
  const AccessControl& access_control_;
  const AuthorityTable& authorities_;
  const Limits& limits_;
  spdlog::logger& logger_;

  Observer* observer_ = nullptr;
  Forwarder* forwarder_ = nullptr;
  Monitor* monitor_ = nullptr;
  bool has_store_ = false;
  bool has_missed_store_ = false;
  std::vector<std::uint64_t> held_;
  std::vector<EndedRoute> ended_world_commands_;

  std::map<std::uint64_t, Route> routes_;
  std::set<std::pair<RowRef, std::uint64_t>> by_row_;
  std::set<std::pair<TimePoint, std::uint64_t>> by_deadline_;
  std::map<PeerId, std::set<std::uint64_t>> by_caller_;
  std::uint64_t last_id_ = 0;
};

}  // namespace mayfly::detail
