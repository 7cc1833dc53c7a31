#pragma once

#include <cassert>

#include "peers/room_peer.h"
#include "world/replicator.h"

namespace mayfly::detail {

/// The server's own world as a peer. It gets the same notifications as a client, by direct calls.
class LocalPeer final : public RoomPeer {
 public:
  explicit LocalPeer(World& world)
      : RoomPeer(PeerId::Server, {"server", {"server"}}, world.connection()),
        replicator_(WorldAccess::replicator(world)) {}

  void notify_authority(RowRef row, Authority authority) override {
    // The unrounded value goes with an entity that is leaving for another server.
    if (authority == Authority::NotAuthoritative &&
        !is_other_server(replicator_.projection().replica()->info(row).writer)) {
      [[maybe_unused]] const bool loaded = replicator_.projection().reset_to_replica(row);
      assert(loaded);
    }
    replicator_.receive_authority(row, authority, replicator_.projection().replica()->info(row).epoch);
  }

  void deliver_request(const wire::Request& request, const RoomPeer& caller, TimePoint /*deadline*/) override {
    replicator_.receive_request(request, caller.identity(), caller.connection());
  }

  void deliver_response(std::uint64_t id, CommandStatus status, std::string_view payload) override {
    replicator_.outgoing_requests().resolve(RequestId{id}, status, payload);
  }

 private:
  Replicator& replicator_;
};

}  // namespace mayfly::detail
