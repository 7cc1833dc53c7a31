#pragma once

#include <spdlog/fwd.h>

#include <cstddef>
#include <cstdint>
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

/// Carries each request to the peer with authority, at most once, and the first answer back.
class Router {
 public:
  struct Reply {
    CommandStatus status;
    std::string payload;
  };
  /// Without a reply, the request is held under `route` until conclude().
  using WorldCommandHandler = std::function<std::optional<Reply>(RoomPeer& caller, const wire::Request& request,
                                                                 std::uint64_t route, TimePoint now)>;

  /// Is told when a request that the handler above has held ends, in whatever way.
  using WorldCommandEnded = std::function<void(std::uint64_t route, CommandStatus status)>;

  /// The entities that a frame's world commands would have changed or removed so far.
  struct Trial {
    std::set<std::uint64_t> changed;
    std::set<std::uint64_t> removed;
  };
  using WorldCommandTrial =
      std::function<std::optional<Reply>(const RoomPeer& caller, const wire::Request& request, Trial& earlier)>;

  /// Hears of every request, and of how it ends, under its caller's id.
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void called(PeerId caller, const wire::Request& request) = 0;
    virtual void answered(PeerId caller, std::uint64_t id, CommandStatus status, std::string_view payload) = 0;
  };

  Router(Journal& journal, const PeerTable& peers, const AccessControl& access_control,
         const AuthorityTable& authorities, const Limits& limits, spdlog::logger& logger,
         WorldCommandHandler on_world_command, WorldCommandEnded on_world_command_ended)
      : journal_(journal),
        replica_(journal.replica()),
        peer_table_(peers),
        access_control_(access_control),
        authorities_(authorities),
        limits_(limits),
        logger_(logger),
        on_world_command_(std::move(on_world_command)),
        on_world_command_ended_(std::move(on_world_command_ended)) {}

  /// Call it before anything else.
  void set_observer(Observer& observer) { observer_ = &observer; }
  void set_monitor(Monitor* monitor) { monitor_ = monitor; }
  /// From now on durable answers are held. Until then they fail.
  void expect_store() { has_store_ = true; }
  /// Each request is as its caller made it, less the payload.
  void each_pending(const std::function<void(PeerId caller, const wire::Request& request)>& visit) const;

  /// A request with no time left is answered Timeout, and not started.
  void submit(RoomPeer& caller, const wire::Request& request, TimePoint now);
  /// How submit() would refuse it at once. It leaves world commands to `try_out`.
  [[nodiscard]] std::optional<Reply> check(const RoomPeer& caller, const wire::Request& request,
                                           const WorldCommandTrial& try_out, Trial& earlier);
  /// In place of submit().
  void refuse(RoomPeer& caller, const wire::Request& request, const Reply& reply);

  /// The command that `handler` has yet to answer under this route, or null if an answer would be dropped.
  [[nodiscard]] const CommandType* awaited_from(PeerId handler, std::uint64_t route) const;
  void answer(PeerId handler, std::uint64_t route, CommandStatus status, std::string_view payload);

  void answer(PeerId handler, const wire::Response& response);

  /// The routes whose durable answers have been held since the last call.
  std::vector<std::uint64_t> take_held() { return std::exchange(held_, {}); }
  [[nodiscard]] bool is_pending(std::uint64_t route) const { return routes_.contains(route); }
  // These end a route that is held, unless it has ended by itself. The first gives the handler's own answer.
  void release(std::uint64_t route);
  void conclude(std::uint64_t route, const Reply& reply);

  void holder_changed(RowRef row);
  void forget_row(RowRef row);
  /// Requests that have reached a handler stay open for a few seconds, so that a group which answers one still stands.
  void forget_caller(PeerId caller, TimePoint now);
  [[nodiscard]] bool awaits_worker(PeerId caller) const;
  /// Callers keep their own time, so this only frees memory and closes the way for late answers.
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
    /// Its caller has left, and an answer goes nowhere.
    bool is_abandoned = false;
  };

  void deliver(Route& route);
  void reply_at_once(RoomPeer& caller, const wire::Request& request, const Reply& reply);
  void report_end(const Route& route, CommandStatus status, std::string_view payload) const;
  /// Empty if the request may go ahead.
  [[nodiscard]] std::optional<Reply> refusal(const RoomPeer& caller, const wire::Request& request,
                                             const CommandType* type, std::optional<RowRef> row);
  void open(RoomPeer& caller, const wire::Request& request, const CommandType& type, std::optional<RowRef> row,
            TimePoint now);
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
  WorldCommandHandler on_world_command_;
  WorldCommandEnded on_world_command_ended_;
  Observer* observer_ = nullptr;
  Monitor* monitor_ = nullptr;
  bool has_store_ = false;
  bool has_missed_store_ = false;
  std::vector<std::uint64_t> held_;

  std::map<std::uint64_t, Route> routes_;
  std::set<std::pair<RowRef, std::uint64_t>> by_row_;
  std::set<std::pair<TimePoint, std::uint64_t>> by_deadline_;
  std::map<PeerId, std::set<std::uint64_t>> by_caller_;
  std::uint64_t last_id_ = 0;
};

}  // namespace mayfly::detail
