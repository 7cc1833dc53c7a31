#include "request_dispatcher.h"

namespace mayfly::detail {

void RequestDispatcher::submit(RoomPeer& caller, const wire::Request& request, TimePoint now) {
  router_.note_request(caller, request);
  const bool is_forwarded = router_.must_forward(caller, request);
  std::optional<Router::Reply> reply = router_.refusal(caller, request, is_forwarded);
  if (!reply && is_forwarded) return router_.forward(caller, request, now);
  if (!reply && is_world_command(request)) reply = world_commands_.execute(caller, request, now);
  reply ? router_.reply_at_once(caller, request, *reply) : router_.open(caller, request, now);
}

void RequestDispatcher::submit(RoomPeer& caller, const wire::Request& request, TimePoint now,
                               const Router::ReplyTo& reply_to) {
  std::optional<Router::Reply> reply = router_.refusal(caller, request);
  if (!reply && is_world_command(request)) reply = world_commands_.execute(caller, request, now);
  reply ? reply_to(reply->status, reply->payload, server_itself) : router_.open(caller, request, now, reply_to);
}

void RequestDispatcher::refuse(RoomPeer& caller, const wire::Request& request, const Router::Reply& reply) {
  router_.note_request(caller, request);
  router_.reply_at_once(caller, request, reply);
}

std::optional<Router::Reply> RequestDispatcher::check(const RoomPeer& caller, const wire::Request& request,
                                                      WorldCommands::DryRun& earlier) {
  if (router_.must_forward(caller, request)) {
    std::optional<Router::Reply> refusal = router_.refusal(caller, request, /*is_forwarded=*/true);
    if (refusal || !is_world_command(request) || entity_changed_by(request) == 0) return refusal;
    return Router::Reply{CommandStatus::PermissionDenied,
                         "a group cannot change an entity that its server does not have"};
  }
  std::optional<Router::Reply> refusal = router_.refusal(caller, request);
  if (is_world_command(request)) return refusal ? refusal : world_commands_.check(caller, request, earlier);
  if (earlier.removed.contains(request.entity()))
    return Router::Reply{CommandStatus::NotFound, "there is no such entity"};
  return earlier.changed.contains(request.entity()) ? std::nullopt : refusal;
}

}  // namespace mayfly::detail
