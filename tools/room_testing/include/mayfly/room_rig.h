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
class RoomRig : public detail::RigCalls<RoomRig> {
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
  /// Runs the host without stepping any client, as while they load. Their connections and reservations are kept alive.
  void advance(Duration duration);

  /// Use it instead of Client::wait_for(), which does not step the host.
  template <class T>
  Result<T> wait_for(const Pending<T>& pending) {
    if (!run_until([&pending] { return pending.ready(); }))
      detail::misuse({"no answer came: the client is not this rig's"});
    return pending.result();
  }

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mayfly::testing
