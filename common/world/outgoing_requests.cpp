#include "outgoing_requests.h"

#include <algorithm>

namespace mayfly::detail {

RequestId OutgoingRequests::open(CommandChannel& channel, std::shared_ptr<void> request, CommandTarget target,
                                 const RequestOptions& options, Duration timeout) {
  const RequestId id{++last_id_};
  highest_id_ = std::max(highest_id_, last_id_);
  if (is_replaying_) return id;
  const Entry& entry =
      pending_[id] = {&channel, std::move(request), target, options.from, {.id = id, .context = options.context}};
  requests_->add(last_id_, target);
  unstarted_.emplace_back(id, timeout);
  if (observer_ != nullptr) observer_->opened(entry);
  return id;
}

void OutgoingRequests::start_clocks(TimePoint now) {
  for (const auto& [id, timeout] : unstarted_) requests_->set_deadline(static_cast<std::uint64_t>(id), now + timeout);
  unstarted_.clear();
}

void OutgoingRequests::resolve(RequestId id, CommandStatus status, std::string_view payload) {
  auto node = pending_.extract(id);
  if (node.empty()) return;
  Entry& entry = resolved_.emplace_back(std::move(node.mapped()));
  requests_->finish(static_cast<std::uint64_t>(id), status, payload);
  entry.outcome.status = status;
  (entry.outcome.ok() ? entry.response : entry.outcome.message) = payload;
}

void OutgoingRequests::cancel(RequestId id, CommandStatus status, std::string_view message) {
  std::erase_if(unstarted_, [id](const auto& entry) { return entry.first == id; });
  if (pending_.contains(id)) give_up(id, status, message);
}

void OutgoingRequests::resolve_all(CommandStatus status, std::string_view message) {
  while (!pending_.empty()) give_up(pending_.begin()->first, status, message);
}

void OutgoingRequests::expire(TimePoint now) {
  while (const auto result = requests_->finish_expired(now))
    give_up(RequestId{result->id}, result->status, result->payload);
}

void OutgoingRequests::post_responses(const Registry& registry, Entity connection) {
  for (Entry& entry : resolved_) {
    const Entity sender = registry.state(entry.from) == EntityState::Gone ? connection : entry.from;
    while (!entry.channel->post_response(sender, entry.outcome, entry.response, entry.request.get())) {
      entry.outcome.status = CommandStatus::InternalError;
      entry.outcome.message = "the response could not be decoded";
      entry.response.clear();
    }
  }
  resolved_.clear();
}

void OutgoingRequests::set_replaying(bool replaying) {
  resolve_all(CommandStatus::Disconnected, "this client is not connected");
  is_replaying_ = replaying;
  last_id_ = highest_id_;
}

void OutgoingRequests::reopen(RequestId id, CommandChannel& channel, std::shared_ptr<void> request,
                              CommandTarget target, Entity from) {
  last_id_ = static_cast<std::uint64_t>(id);
  highest_id_ = std::max(highest_id_, last_id_);
  pending_[id] = {&channel, std::move(request), target, from, {.id = id}};
  requests_->add(last_id_, target);
}

void OutgoingRequests::forget_pending() {
  pending_.clear();
  *requests_ = {};
}

void OutgoingRequests::give_up(RequestId id, CommandStatus status, std::string_view message) {
  if (observer_ != nullptr) observer_->gave_up(id, status, message);
  resolve(id, status, message);
}

}  // namespace mayfly::detail
