#include "router.h"

#include <spdlog/logger.h>

#include <chrono>

#include "mayfly/reactive/standard.h"

namespace mayfly::detail {

void Router::each_pending(const std::function<void(PeerId caller, const wire::Request& request)>& visit) const {
  for (const auto& [id, route] : routes_) {
    if (route.is_abandoned || route.reply_to) continue;
    wire::Request request;
    request.set_id(route.callers_id);
    request.set_entity(route.entity);
    request.set_component(route.row ? replica_.type(*route.row).id : 0);
    request.set_command(route.type->id);
    visit(route.caller, request);
  }
}

void Router::reply_at_once(RoomPeer& caller, const wire::Request& request, const Reply& reply) {
  observer_->answered(caller.id(), request.id(), reply.status, reply.payload);
  if (monitor_ != nullptr)
    monitor_->answered(replica_.model().find_command(request.component(), request.command()), reply.status);
  caller.deliver_response(request.id(), reply.status, reply.payload);
}

auto Router::refusal(const RoomPeer& caller, const wire::Request& request, bool is_forwarded) -> std::optional<Reply> {
  const CommandType* type = replica_.model().find_command(request.component(), request.command());
  const std::optional<RowRef> row = replica_.find(request.entity(), request.component());

  if (request.timeout_ms() == 0) return Reply{CommandStatus::Timeout, "the request did not reach the server in time"};
  if (type == nullptr) return Reply{CommandStatus::NotFound, "the server's version of the schema has no such command"};
  const bool is_full = !is_server(caller.id()) && by_caller_.contains(caller.id()) &&
                       by_caller_.at(caller.id()).size() >= limits_.max_pending_requests;
  Reply overloaded{CommandStatus::Overloaded, is_full ? "this client has too many requests pending" : ""};
  // The entity's owner checks the rest.
  if (is_forwarded && request.component() != 0) return is_full ? std::optional(overloaded) : std::nullopt;
  if (request.component() != 0 && (!row || !access_control_.may_read(caller, *row))) {
    return Reply{CommandStatus::NotFound, "there is no such entity, or it lacks the command's component"};
  }
  if (!access_control_.may_call(caller, row, request.command())) {
    return Reply{CommandStatus::PermissionDenied, "this client's attributes do not allow that command"};
  }
  const bool may_wait =
      is_forwarded || !is_world_command(request) || request.command() == Reflect<LoadEntity>::command_id;
  if (may_wait && is_full) return overloaded;
  // Otherwise one client could get another disconnected, by sending requests faster than the handler can read them.
  if (row && !caller.is_trusted() &&
      peer_table_.at(replica_.info(*row).writer)->waiting_bytes() >
          std::min(limits_.max_queued_bytes, limits_.max_resume_bytes) / 2) {
    return Reply{CommandStatus::Overloaded, "the handler is too far behind"};
  }
  return std::nullopt;
}

std::uint64_t Router::add_route(const RoomPeer& caller, const wire::Request& request, std::optional<RowRef> row,
                                TimePoint now) {
  const CommandType* type = replica_.model().find_command(request.component(), request.command());
  const std::uint64_t id = ++last_id_;
  const TimePoint deadline = now + std::chrono::milliseconds{request.timeout_ms()};
  const std::uint64_t entity = request.component() != 0 ? request.entity() : 0;
  routes_[id] = {caller.id(), request.id(), type, entity, row, deadline, std::nullopt, {}, journal_.stamp()};
  by_caller_[caller.id()].insert(id);
  by_deadline_.emplace(deadline, id);
  return id;
}

void Router::forward(RoomPeer& caller, const wire::Request& request, TimePoint now) {
  const std::uint64_t id = add_route(caller, request, std::nullopt, now);
  forwarder_->forward(id, caller.id(), request, routes_.at(id).deadline);
}

void Router::open(RoomPeer& caller, const wire::Request& request, TimePoint now, ReplyTo reply_to) {
  const std::optional<RowRef> row = replica_.find(request.entity(), request.component());
  const std::uint64_t id = add_route(caller, request, row, now);
  Route& route = routes_.at(id);
  route.reply_to = std::move(reply_to);
  if (is_world_command(request)) return;

  // Copy field by field, so that a client's unknown fields are not forwarded.
  route.request.set_id(id);
  route.request.set_entity(route.entity);
  route.request.set_component(request.component());
  route.request.set_command(request.command());
  route.request.set_payload(request.payload());
  if (row) by_row_.emplace(*row, id);
  if (!row || !authorities_.handing_over(*row)) deliver(route);
}

const CommandType* Router::awaited_from(PeerId handler, std::uint64_t route) const {
  const auto found = routes_.find(route);
  return found != routes_.end() && found->second.handler == handler ? found->second.type : nullptr;
}

void Router::answer(PeerId handler, std::uint64_t route, CommandStatus status, std::string_view payload) {
  if (awaited_from(handler, route) != nullptr) respond_after_changes(route, status, payload);
}

void Router::answer(PeerId handler, const wire::Response& response) {
  const auto status = static_cast<CommandStatus>(response.status());
  if (awaited_from(handler, response.id()) != nullptr) {
    Route& route = routes_.at(response.id());
    route.answered_by = handler;
    route.authors = handler == PeerId::Server ? response.system() : client_authors(response.system());
  }
  const bool is_abandoned = is_pending(response.id()) && routes_.at(response.id()).is_abandoned;
  if (!response.durable() || status != CommandStatus::Success || is_abandoned) {
    answer(handler, response.id(), status, response.payload());
  } else if (!has_store_) {
    if (!std::exchange(has_missed_store_, true))
      logger_.warn("durable responses fail, since this server has no store: give it --store, or call open_store()");
    answer(handler, response.id(), CommandStatus::InternalError,
           "the answer was to be durable, and the server has no store");
  } else if (awaited_from(handler, response.id()) != nullptr) {
    // The request has been answered, so later changes to its handler or target must not fail it.
    Route& route = routes_.at(response.id());
    route.handler.reset();
    if (route.row) by_row_.erase({*route.row, response.id()});
    route.held_response = response.payload();
    held_.push_back(response.id());
  }
}

void Router::release(std::uint64_t route) {
  if (is_pending(route)) conclude(route, {CommandStatus::Success, std::move(routes_.at(route).held_response)});
}

void Router::conclude(std::uint64_t route, const Reply& reply, Authors authors) {
  if (!is_pending(route)) return;
  routes_.at(route).authors |= authors;
  respond_after_changes(route, reply.status, reply.payload);
}

void Router::respond_after_changes(std::uint64_t route, CommandStatus status, std::string_view payload) {
  if (const Route& open = routes_.at(route); !open.is_abandoned && !open.reply_to)
    peer_table_.at(open.caller)->show_changes({open.answered_by, open.authors, open.submitted});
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

void Router::forget_caller(PeerId caller, TimePoint now) {
  constexpr std::string_view message = "the caller has gone";
  for (const std::uint64_t id : std::set(by_caller_[caller])) {
    Route& route = routes_.at(id);
    report_end(route, CommandStatus::Disconnected, message);
    route.is_abandoned = true;
    by_deadline_.erase({route.deadline, id});
    by_deadline_.emplace(route.deadline = std::min(route.deadline, now + RequestOptions{}.timeout), id);
    if (!route.handler) finish(id, CommandStatus::Disconnected, message);
  }
  if (by_caller_[caller].empty()) by_caller_.erase(caller);
}

bool Router::awaits_worker(PeerId caller) const {
  const auto pending = by_caller_.find(caller);
  return pending != by_caller_.end() && std::ranges::any_of(pending->second, [this](std::uint64_t id) {
           const std::optional<PeerId> handler = routes_.at(id).handler;
           return handler && peer_table_.at(*handler)->is_worker();
         });
}

void Router::expire(TimePoint now) {
  while (!by_deadline_.empty() && by_deadline_.begin()->first <= now) {
    finish(by_deadline_.begin()->second, CommandStatus::Timeout, "no answer came in time");
  }
}

void Router::deliver(Route& route) {
  const RowInfo holder = route.row ? replica_.info(*route.row) : RowInfo{};
  if (is_other_server(holder.writer)) {
    // The entity is on its way there.
    by_row_.erase({*std::exchange(route.row, std::nullopt), route.request.id()});
    return forwarder_->forward(route.request.id(), route.caller, route.request, route.deadline);
  }
  route.handler = holder.writer;
  route.request.set_epoch(holder.epoch);
  peer_table_.at(holder.writer)->deliver_request(route.request, *peer_table_.at(route.caller), route.deadline);
  wire::Request().Swap(&route.request);
}

void Router::respond(std::uint64_t id, CommandStatus status, std::string_view payload) {
  const Route& route = routes_.at(id);
  if (route.reply_to) {
    route.reply_to(status, payload, route.authors);
  } else if (!route.is_abandoned) {
    peer_table_.at(route.caller)->deliver_response(route.callers_id, status, payload);
  }
  finish(id, status, payload);
}

void Router::finish(std::uint64_t id, CommandStatus status, std::string_view payload) {
  if (!routes_.at(id).is_abandoned) report_end(routes_.at(id), status, payload);
  const auto node = routes_.extract(id);
  const Route& route = node.mapped();
  if (!route.row && route.type->id >= first_world_command_id) ended_world_commands_.push_back({id, status});
  by_caller_.at(route.caller).erase(id);
  if (route.is_abandoned && by_caller_.at(route.caller).empty()) by_caller_.erase(route.caller);
  by_deadline_.erase({route.deadline, id});
  if (route.row) by_row_.erase({*route.row, id});
}

void Router::report_end(const Route& route, CommandStatus status, std::string_view payload) const {
  if (route.reply_to) return;
  observer_->answered(route.caller, route.callers_id, status, payload);
  if (monitor_ != nullptr) monitor_->answered(route.type, status);
}

std::vector<std::uint64_t> Router::routes_to(RowRef row) const {
  std::vector<std::uint64_t> ids;
  for (auto next = by_row_.lower_bound({row, 0}); next != by_row_.end() && next->first == row; ++next) {
    ids.push_back(next->second);
  }
  return ids;
}

}  // namespace mayfly::detail
