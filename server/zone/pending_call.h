#pragma once

#include "zone_context.h"

namespace mayfly::detail {

/// A request that has a route on this server, and is to be handled elsewhere or later.
struct PendingCall {
  PendingCall(ZoneContext& context, std::uint64_t route, PeerId caller, wire::Request original, TimePoint deadline)
      : route(route), caller(caller), request(std::move(original)) {
    request.set_id(route);
    request.set_deadline_ms(context.timeline.to_ms(deadline));
    request.clear_group();
    request.clear_caller();
  }

  /// A `target` with no server leaves the receiver nothing to check.
  void send(ZoneContext& context, ServerLink& link, std::uint64_t entity = 0, Location target = {}) const {
    zone::Call& call = *link.outbox.add_work()->mutable_call();
    call.set_caller(static_cast<std::uint64_t>(caller == PeerId::Server ? peer_of_server(context.self) : caller));
    *call.mutable_request() = request;
    if (target.server != 0) to_message(entity, target, *call.mutable_target());
  }
  /// Call it only while the route is pending. By default the response ends the route.
  void run_here(ZoneContext& context, const Router::ReplyTo& reply_to = nullptr) const {
    const auto conclude = [&router = context.router, route = route](CommandStatus status, std::string_view payload,
                                                                    Authors authors) {
      router.conclude(route, {status, std::string(payload)}, authors);
    };
    wire::Request own = request;
    context.restore_timeout(own);
    context.dispatcher.submit(*context.peers.at(caller), own, context.clock.now(), reply_to ? reply_to : conclude);
  }

  std::uint64_t route;
  PeerId caller;
  wire::Request request;
};

}  // namespace mayfly::detail
