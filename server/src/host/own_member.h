#pragma once

#include <cassert>

#include "peers/member.h"
#include "reactive/replicator.h"

namespace mayfly::detail {

/// The server's own world, which hears the same news as a client but with no wire in between.
class OwnMember final : public Member {
 public:
  explicit OwnMember(World& world)
      : Member(PeerId::Server, {"server", {"server"}}, world.connection()),
        replicator_(WorldAccess::replicator(world)) {}

  void tell_authority(RowRef row, Authority authority) override {
    if (authority == Authority::NotAuthoritative) {
      [[maybe_unused]] const bool loaded = replicator_.projection().surrender(row);
      assert(loaded);
    }
    replicator_.receive_authority(row, authority);
  }

  void deliver_request(const wire::Request& request, const Member& caller, TimePoint /*deadline*/) override {
    replicator_.receive_request(request, caller.identity(), caller.connection());
  }

  void deliver_response(std::uint64_t id, CommandStatus status, std::string_view payload) override {
    replicator_.calls().resolve(RequestId{id}, status, payload);
  }

 private:
  Replicator& replicator_;
};

}  // namespace mayfly::detail
