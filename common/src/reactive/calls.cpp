#include "reactive/calls.h"

namespace mayfly::detail {

RequestId Calls::open(CommandChannel& channel, std::shared_ptr<void> request, const RequestOptions& options,
                      TimePoint deadline) {
  const RequestId id{++last_id_};
  pending_[id] = {&channel, std::move(request), options.from, deadline, {.id = id, .context = options.context}, {}};
  deadlines_.emplace(deadline, id);
  return id;
}

void Calls::resolve(RequestId id, CommandStatus status, std::string_view payload) {
  auto node = pending_.extract(id);
  if (node.empty()) return;
  Call& call = resolved_.emplace_back(std::move(node.mapped()));
  deadlines_.erase({call.deadline, id});
  call.outcome.status = status;
  (call.outcome.ok() ? call.response : call.outcome.message) = payload;
}

void Calls::resolve_all(CommandStatus status, std::string_view message) {
  while (!pending_.empty()) resolve(pending_.begin()->first, status, message);
}

void Calls::expire(TimePoint now) {
  while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
    resolve(deadlines_.begin()->second, CommandStatus::Timeout, "no answer came in time");
  }
}

void Calls::post_responses(const Registry& registry, Entity connection) {
  for (Call& call : resolved_) {
    const Entity sender = registry.state(call.from) == EntityState::Gone ? connection : call.from;
    while (!call.channel->post_response(sender, call.outcome, call.response, call.request.get())) {
      call.outcome.status = CommandStatus::InternalError;
      call.outcome.message = "the response could not be decoded";
      call.response.clear();
    }
  }
  resolved_.clear();
}

}  // namespace mayfly::detail
