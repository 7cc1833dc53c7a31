#include "router.h"

#include <chrono>

namespace mayfly::detail {

void Router::each_pending(const std::function<void(PeerId caller, const wire::Request& request)>& visit) const {
  for (const auto& [id, route] : routes_) {
    wire::Request request;
    request.set_id(route.callers_id);
    request.set_entity(route.row ? replica_.info(*route.row).entity : 0);
    request.set_component(route.row ? replica_.type(*route.row).id : 0);
    request.set_command(route.type->id);
    visit(route.caller, request);
  }
}

void Router::submit(Member& caller, const wire::Request& request, TimePoint now) {
  witness_->called(caller.id(), request);
  const auto reply = [&](CommandStatus status, std::string_view payload) {
    witness_->answered(caller.id(), request.id(), status, payload);
    caller.deliver_response(request.id(), status, payload);
  };
  const CommandType* type = replica_.model().find_command(request.component(), request.command());
  const std::optional<RowRef> row = replica_.find(request.entity(), request.component());
  std::set<std::uint64_t>& pending = by_caller_[caller.id()];
  if (type == nullptr) {
    reply(CommandStatus::NotFound, "the server's version of the schema has no such command");
    return;
  }
  if (request.component() != 0 && (!row || !rulebook_.may_read(caller, *row))) {
    reply(CommandStatus::NotFound, "there is no such entity, or it lacks the command's component");
    return;
  }
  if (!rulebook_.may_call(caller, row, request.command())) {
    reply(CommandStatus::PermissionDenied, "this client's attributes do not allow that command");
    return;
  }
  if (!row && request.command() >= first_world_command_id) {
    const auto [status, payload] = on_world_command_(caller, request, now);
    reply(status, payload);
    return;
  }
  if (caller.id() != PeerId::Server && pending.size() >= max_pending_) {
    reply(CommandStatus::Overloaded, "this client has too many requests pending");
    return;
  }

  const std::uint64_t id = ++last_id_;
  const TimePoint deadline = now + std::chrono::milliseconds{request.timeout_ms()};
  Route& route = routes_[id] = {caller.id(), request.id(), type, row, deadline, std::nullopt, {}, journal_.stamp()};
  // Field by field, so that nothing else of a client's making reaches the handler.
  route.request.set_id(id);
  route.request.set_entity(row ? request.entity() : 0);
  route.request.set_component(request.component());
  route.request.set_command(request.command());
  route.request.set_payload(request.payload());

  pending.insert(id);
  by_deadline_.emplace(deadline, id);
  if (row) by_row_.emplace(*row, id);
  if (!row || !authorities_.handing_over(*row)) deliver(route);
}

const CommandType* Router::awaited_from(PeerId handler, std::uint64_t route) const {
  const auto found = routes_.find(route);
  return found != routes_.end() && found->second.handler == handler ? found->second.type : nullptr;
}

void Router::answer(PeerId handler, std::uint64_t route, CommandStatus status, std::string_view payload) {
  if (awaited_from(handler, route) == nullptr) return;
  roster_.at(routes_.at(route).caller)->show_changes_since(routes_.at(route).submitted);
  respond(route, status, payload);
}

void Router::holder_changed(RowRef row) {
  for (const std::uint64_t id : routes_to(row)) {
    if (Route& route = routes_.at(id); route.handler) {
      respond(id, CommandStatus::AuthorityLost, "the handler lost authority before it answered");
    } else {
      deliver(route);
    }
  }
}

void Router::forget_row(RowRef row) {
  for (const std::uint64_t id : routes_to(row)) {
    respond(id, routes_.at(id).handler ? CommandStatus::AuthorityLost : CommandStatus::NotFound,
            "the target was removed before the request was answered");
  }
}

void Router::forget_caller(PeerId caller) {
  const std::set<std::uint64_t>& pending = by_caller_[caller];
  while (!pending.empty()) finish(*pending.begin(), CommandStatus::Disconnected, "the caller has gone");
  by_caller_.erase(caller);
}

void Router::expire(TimePoint now) {
  while (!by_deadline_.empty() && by_deadline_.begin()->first <= now) {
    finish(by_deadline_.begin()->second, CommandStatus::Timeout, "no answer came in time");
  }
}

void Router::deliver(Route& route) {
  const RowInfo holder = route.row ? replica_.info(*route.row) : RowInfo{};
  route.handler = holder.writer;
  route.request.set_epoch(holder.epoch);
  roster_.at(holder.writer)->deliver_request(route.request, *roster_.at(route.caller));
  wire::Request().Swap(&route.request);
}

void Router::respond(std::uint64_t id, CommandStatus status, std::string_view payload) {
  const Route& route = routes_.at(id);
  roster_.at(route.caller)->deliver_response(route.callers_id, status, payload);
  finish(id, status, payload);
}

void Router::finish(std::uint64_t id, CommandStatus status, std::string_view payload) {
  witness_->answered(routes_.at(id).caller, routes_.at(id).callers_id, status, payload);

  const auto node = routes_.extract(id);
  const Route& route = node.mapped();
  by_caller_.at(route.caller).erase(id);
  by_deadline_.erase({route.deadline, id});
  if (route.row) by_row_.erase({*route.row, id});
}

std::vector<std::uint64_t> Router::routes_to(RowRef row) const {
  std::vector<std::uint64_t> ids;
  for (auto next = by_row_.lower_bound({row, 0}); next != by_row_.end() && next->first == row; ++next) {
    ids.push_back(next->second);
  }
  return ids;
}

}  // namespace mayfly::detail
