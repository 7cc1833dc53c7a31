#include "pending_requests.h"

namespace mayfly::detail {

auto PendingRequests::find(std::uint64_t id) const -> const Request* {
  const auto found = requests_.find(id);
  return found != requests_.end() ? &found->second : nullptr;
}

void PendingRequests::add(std::uint64_t id, CommandTarget target) { requests_[id].target = target; }

void PendingRequests::set_deadline(std::uint64_t id, TimePoint deadline) {
  deadlines_.erase({std::exchange(requests_.at(id).deadline, deadline), id});
  deadlines_.emplace(deadline, id);
}

std::optional<CommandResult> PendingRequests::finish(std::uint64_t id, CommandStatus status, std::string_view payload) {
  const auto node = requests_.extract(id);
  if (node.empty()) return std::nullopt;
  deadlines_.erase({node.mapped().deadline, id});
  return CommandResult{id, node.mapped().target, status, payload};
}

std::optional<CommandResult> PendingRequests::finish_expired(TimePoint now) {
  if (deadlines_.empty() || deadlines_.begin()->first > now) return std::nullopt;
  return finish(deadlines_.begin()->second, CommandStatus::Timeout, "no answer came in time");
}

}  // namespace mayfly::detail
