#include "calls.h"

#include <algorithm>

namespace mayfly::detail {

RequestId Calls::open(CommandChannel& channel, std::shared_ptr<void> request, CommandTarget target,
                      const RequestOptions& options, Duration timeout) {
  const RequestId id{++last_id_};
  highest_id_ = std::max(highest_id_, last_id_);
  if (is_replaying_) return id;
  const Call& call =
      pending_[id] = {&channel, std::move(request), target, options.from, {.id = id, .context = options.context}};
  requests_->add(last_id_, target);
unstarted_.emplace_back(id, timeout);
  if (observer_ != nullptr) observer_->opened(call);
  return id;
}

void Calls::start_clocks(TimePoint now) {
  for (const auto& [id, timeout] : unstarted_) requests_->set_deadline(static_cast<std::uint64_t>(id), now + timeout);
  unstarted_.clear();
}

void Calls::resolve(RequestId id, CommandStatus status, std::string_view payload) {
  auto node = pending_.extract(id);
  if (node.empty()) return;
  Call& call = resolved_.emplace_back(std::move(node.mapped()));
  requests_->finish(static_cast<std::uint64_t>(id), status, payload);
  call.outcome.status = status;
  (call.outcome.ok() ? call.response : call.outcome.message) = payload;
}

void Calls::cancel(RequestId id, CommandStatus status, std::string_view message) {
  std::erase_if(unstarted_, [id](const auto& call) { return call.first == id; });
  if (pending_.contains(id)) give_up(id, status, message);
}

void Calls::resolve_all(CommandStatus status, std::string_view message) {
  while (!pending_.empty()) give_up(pending_.begin()->first, status, message);
}

void Calls::expire(TimePoint now) {
while (const auto result = requests_->finish_expired(now)) give_up(RequestId{result->id}, result->status, result->payload);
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

void Calls::set_replaying(bool replaying) {
  resolve_all(CommandStatus::Disconnected, "this client is not connected");
  is_replaying_ = replaying;
  last_id_ = highest_id_;
}

void Calls::reopen(RequestId id, CommandChannel& channel, std::shared_ptr<void> request, CommandTarget target, Entity from) {
  last_id_ = static_cast<std::uint64_t>(id);
  highest_id_ = std::max(highest_id_, last_id_);
  pending_[id] = {&channel, std::move(request), target, from, {.id = id}};
requests_->add(last_id_, target);
}

void Calls::forget_pending() {
pending_.clear();
*requests_ = {};
}

void Calls::give_up(RequestId id, CommandStatus status, std::string_view message) {
  if (observer_ != nullptr) observer_->gave_up(id, status, message);
  resolve(id, status, message);
}

}  // namespace mayfly::detail
