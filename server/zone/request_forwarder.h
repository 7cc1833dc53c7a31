#pragma once

#include <map>
#include <set>

#include "frame_forwarder.h"
#include "gatherer.h"
#include "query_merger.h"

namespace mayfly::detail {

/// Takes each request to its entity's owner, in order and at most once. A request is sent again only after a Bounce.
class RequestForwarder final : public Router::Forwarder {
 public:
  RequestForwarder(ZoneContext& context, const ClientDirectory& directory, const FrameForwarder& frames,
                   EntityFinder& finder, Gatherer& gatherer)
      : context_(context), directory_(directory), frames_(frames), finder_(finder), gatherer_(gatherer) {}

  [[nodiscard]] bool must_forward(const RoomPeer& caller, const wire::Request& request) const override;
  void forward(std::uint64_t route, PeerId caller, const wire::Request& request, TimePoint deadline) override;

  /// Sends the requests that have been waiting. Only with `may_apply` does it run any on this server.
  void pump(bool may_apply);
  void note_accepted(std::uint64_t route);
  void bounce(std::uint64_t route);
  void apply(ServerId server, const zone::Answer& answer);
  /// Fails the requests that were sent to a server that has died, since it may have handled them.
  void forget(ServerId server);

 private:
  /// The requests for one entity that no server has accepted yet. Routes ascend in the order of the requests.
  struct Queue {
    std::map<std::uint64_t, PendingCall> waiting;
    std::map<std::uint64_t, PendingCall> unconfirmed;
    Location sent_to;
    std::optional<TimePoint> bounced_at;
  };
  struct SentCall {
    ServerId server;
    std::uint64_t entity;
  };

  /// The entity whose owner handles the request, or 0 if any server can.
  [[nodiscard]] std::uint64_t target_of(const RoomPeer& caller, const wire::Request& request) const;
  void pump(std::uint64_t entity, Queue& queue, bool may_apply);
  [[nodiscard]] bool may_start(std::uint64_t entity, const Queue& queue, Location location, bool may_apply) const;
  /// Also returns the request's queue. Both are null unless it was unconfirmed.
  std::pair<Queue*, std::map<std::uint64_t, PendingCall>::node_type> take_unconfirmed(std::uint64_t route);

  ZoneContext& context_;
  const ClientDirectory& directory_;
  const FrameForwarder& frames_;
  EntityFinder& finder_;
  Gatherer& gatherer_;
  QueryMerger queries_{context_};
  std::map<std::uint64_t, Queue> queues_;
  /// By route, until they are answered.
  std::map<std::uint64_t, SentCall> sent_;
};

}  // namespace mayfly::detail
