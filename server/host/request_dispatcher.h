#pragma once

#include <optional>

#include "routing/router.h"
#include "world_commands.h"

namespace mayfly::detail {

/// The entry point for every peer's requests. It gives world commands to WorldCommands, and the rest to the Router.
class RequestDispatcher {
 public:
  RequestDispatcher(Router& router, WorldCommands& world_commands) : router_(router), world_commands_(world_commands) {}

  void submit(RoomPeer& caller, const wire::Request& request, TimePoint now);
  /// For a request that has been forwarded here.
  void submit(RoomPeer& caller, const wire::Request& request, TimePoint now, const Router::ReplyTo& reply_to);
  /// Answers the request without starting it.
  void refuse(RoomPeer& caller, const wire::Request& request, const Router::Reply& reply);
  /// Returns the reply with which submit() would refuse the request, and changes nothing. `earlier` accumulates the
  /// effects of one frame's requests.
  [[nodiscard]] std::optional<Router::Reply> check(const RoomPeer& caller, const wire::Request& request,
                                                   WorldCommands::DryRun& earlier);

 private:
  Router& router_;
  WorldCommands& world_commands_;
};

}  // namespace mayfly::detail
