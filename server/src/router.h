#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "access/rulebook.h"
#include "authorities.h"
#include "mayfly/core/time.h"
#include "member.h"
#include "replica/replica.h"

namespace mayfly::detail {

/// Carries each request to the peer with authority, at most once, and the first answer back.
class Router {
 public:
  struct Reply {
    CommandStatus status;
    std::string payload;
  };
  using WorldCommandHandler = std::function<Reply(Member& caller, const wire::Request& request, TimePoint now)>;

  /// Hears of every request, and of how it ends, under its caller's id.
  class Witness {
   public:
    virtual ~Witness() = default;
    virtual void called(PeerId caller, const wire::Request& request) = 0;
    virtual void answered(PeerId caller, std::uint64_t id, CommandStatus status, std::string_view payload) = 0;
  };

  Router(Journal& journal, const Roster& roster, const Rulebook& rulebook, const Authorities& authorities,
         std::size_t max_pending, WorldCommandHandler on_world_command)
      : journal_(journal),
        replica_(journal.replica()),
        roster_(roster),
        rulebook_(rulebook),
        authorities_(authorities),
        max_pending_(max_pending),
        on_world_command_(std::move(on_world_command)) {}

  /// Call it before anything else.
  void set_witness(Witness& witness) { witness_ = &witness; }
  /// Each request is as its caller made it, less the payload.
  void each_pending(const std::function<void(PeerId caller, const wire::Request& request)>& visit) const;

  void submit(Member& caller, const wire::Request& request, TimePoint now);

  /// The command that `handler` has yet to answer under this route, or null if an answer would be dropped.
  [[nodiscard]] const CommandType* awaited_from(PeerId handler, std::uint64_t route) const;
  void answer(PeerId handler, std::uint64_t route, CommandStatus status, std::string_view payload);

  void holder_changed(RowRef row);
  void forget_row(RowRef row);
  void forget_caller(PeerId caller);
  /// Callers keep their own time, so this only frees memory and closes the way for late answers.
  void expire(TimePoint now);

 private:
  struct Route {
    PeerId caller;
    std::uint64_t callers_id;
    const CommandType* type;
    /// None for a command to the server.
    std::optional<RowRef> row;
    TimePoint deadline;
    /// None while the request waits for a handover to end.
    std::optional<PeerId> handler;
    wire::Request request;
    Journal::Stamp submitted;
  };

  void deliver(Route& route);
  void respond(std::uint64_t id, CommandStatus status, std::string_view payload);
  /// Ends a route without telling its caller.
  void finish(std::uint64_t id, CommandStatus status, std::string_view payload);
  [[nodiscard]] std::vector<std::uint64_t> routes_to(RowRef row) const;

  Journal& journal_;
  Replica& replica_;
  const Roster& roster_;
  const Rulebook& rulebook_;
  const Authorities& authorities_;
  std::size_t max_pending_;
  WorldCommandHandler on_world_command_;
  Witness* witness_ = nullptr;

  std::map<std::uint64_t, Route> routes_;
  std::set<std::pair<RowRef, std::uint64_t>> by_row_;
  std::set<std::pair<TimePoint, std::uint64_t>> by_deadline_;
  std::map<PeerId, std::set<std::uint64_t>> by_caller_;
  std::uint64_t last_id_ = 0;
};

}  // namespace mayfly::detail
