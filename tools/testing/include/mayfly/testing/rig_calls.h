#pragma once

#include <chrono>
#include <functional>
#include <utility>

#include "mayfly/client.h"

namespace mayfly::detail {

/// The calls that Rig and RoomRig build on their tick() and now().
template <class Rig>
class RigCalls {
 public:
  void run_for(Duration duration) {
    for (const TimePoint end = rig().now() + duration; rig().now() < end;) rig().tick();
  }

  /// Ticks until `done` returns true. Returns false if `limit` passes first.
  [[nodiscard]] bool run_until(const std::function<bool()>& done, Duration limit = std::chrono::seconds{30}) {
    for (const TimePoint end = rig().now() + limit; !done(); rig().tick()) {
      if (rig().now() >= end) return false;
    }
    return true;
  }

  /// Sends a request from a peer, and ticks until the response arrives. Use it instead of Client::ask(), which does not
  /// step the server.
  template <ServerCommand C>
  CommandResponse<C> ask(Peer& peer, Payload<C> payload) {
    return await<C>(peer, peer.world().request<C>(std::move(payload)));
  }

  template <Command C>
    requires(!ServerCommand<C>)
  CommandResponse<C> ask(Peer& peer, EntityId target, Payload<C> payload) {
    return await<C>(peer, peer.world().request<C>(target, std::move(payload)));
  }

 private:
  friend Rig;

  RigCalls() = default;
  Rig& rig() { return static_cast<Rig&>(*this); }

  template <Command C>
  CommandResponse<C> await(Peer& peer, RequestId id) {
    ResponseWatch<C> watch(peer.scene(), id);
    if (!run_until([&] { return watch.response.has_value(); }))
      misuse({"no response came, not even a timeout: the peer is paused, replaying or not this rig's"});
    return std::move(*watch.response);
  }
};

}  // namespace mayfly::detail
