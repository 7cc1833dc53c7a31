#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mayfly/rooms.h"
#include "mayfly/testing.h"

namespace mayfly::testing {

/// A room host and its clients in one thread, on virtual time. Its functions are those of Rig.
class RoomRig {
 public:
  /// The host starts listening at once, on a virtual port. Throws UsageError if it cannot.
  RoomRig(const Schema& schema, std::vector<RoomType> types, HostingOptions options = {});
  RoomRig(const RoomRig&) = delete;
  RoomRig& operator=(const RoomRig&) = delete;
  ~RoomRig();

  /// Null unless that room is running.
  [[nodiscard]] Server* room(const std::string& name);
  [[nodiscard]] TimePoint now() const;
  /// As RoomHost::drain().
  void drain();

  /// Adds a client with the host's URL. It starts connecting if `options` names a room.
  Client& add_client(ClientOptions options = {});
  /// Adds a client and ticks until it is synchronized. Throws UsageError if it fails to join.
  Client& join(RoomRequest room, ClientOptions options = {});
  void remove_client(Client& client);
  [[nodiscard]] Link link(Client& client);

  /// For each tick, advances time by one of the host's frames, and steps the rooms and then every client.
  void tick(int count = 1);
  void run_for(Duration duration);
  [[nodiscard]] bool run_until(const std::function<bool()>& done, Duration limit = std::chrono::seconds{30});
  /// Runs the host without stepping any client, as while they load. Their connections and reservations are kept alive.
  void advance(Duration duration);

  /// Use it instead of Client::wait_for(), which does not step the host.
  template <class T>
  Result<T> wait_for(const Pending<T>& pending) {
    if (!run_until([&pending] { return pending.ready(); }))
      detail::misuse({"no answer came: the client is not this rig's"});
    return pending.result();
  }

  template <ServerCommand C>
  CommandResponse<C> ask(Peer& peer, detail::Payload<C> payload) {
    return await<C>(peer, peer.world().request<C>(std::move(payload)));
  }

  template <Command C>
    requires(!ServerCommand<C>)
  CommandResponse<C> ask(Peer& peer, EntityId target, detail::Payload<C> payload) {
    return await<C>(peer, peer.world().request<C>(target, std::move(payload)));
  }

 private:
  template <Command C>
  CommandResponse<C> await(Peer& peer, RequestId id) {
    detail::ResponseWatch<C> watch(peer.scene(), id);
    if (!run_until([&] { return watch.response.has_value(); }))
      detail::misuse({"no response came, not even a timeout: the peer is paused, or not this rig's"});
    return std::move(*watch.response);
  }

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mayfly::testing
