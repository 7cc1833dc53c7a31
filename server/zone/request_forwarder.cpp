#include "request_forwarder.h"

namespace mayfly::detail {
namespace {

template <class Command>
bool is_request_for(const wire::Request& request) {
  return request.component() == 0 && request.command() == Reflect<Command>::command_id;
}

}  // namespace

// A game's command to the server usually acts on the caller's own character.
std::uint64_t RequestForwarder::target_of(const RoomPeer& caller, const wire::Request& request) const {
  if (request.component() != 0) return request.entity();
  if (!is_world_command(request)) return directory_.avatar_of(caller);
  return is_request_for<CreateEntity>(request) ? 0 : entity_changed_by(request);
}

bool RequestForwarder::must_forward(const RoomPeer& caller, const wire::Request& request) const {
  if (is_request_for<QueryEntities>(request) || is_request_for<BringTogether>(request)) return true;
  const std::uint64_t entity = target_of(caller, request);
  if (entity == 0) return false;
  if (context_.location_of(entity).value_or(Location{}).server != context_.self) return true;
  // A world command must take effect together with the rest of its group.
  if (request.group() != 0 && is_world_command(request)) return false;
  return queues_.contains(entity) || context_.is_leaving(entity);
}

void RequestForwarder::forward(std::uint64_t route, PeerId caller, const wire::Request& request, TimePoint deadline) {
  PendingCall call(context_, route, caller, request, deadline);
  if (is_request_for<QueryEntities>(request)) return queries_.add(std::move(call));
  if (is_request_for<BringTogether>(request)) return gatherer_.add(std::move(call));
  queues_[target_of(*context_.peers.at(caller), request)].waiting.emplace(route, std::move(call));
}

void RequestForwarder::pump(bool may_apply) {
  for (auto& [entity, queue] : queues_) pump(entity, queue, may_apply);
  std::erase_if(queues_,
                [](const auto& entry) { return entry.second.waiting.empty() && entry.second.unconfirmed.empty(); });
  if (!may_apply) return;
  queries_.pump();
  std::erase_if(sent_, [this](const auto& entry) {
    const auto queue = queues_.find(entry.second.entity);
    return !context_.router.is_pending(entry.first) &&
           (queue == queues_.end() || !queue->second.unconfirmed.contains(entry.first));
  });
}

void RequestForwarder::pump(std::uint64_t entity, Queue& queue, bool may_apply) {
  std::erase_if(queue.waiting, [this](const auto& entry) { return !context_.router.is_pending(entry.first); });
  const std::optional<Location> location = queue.waiting.empty() ? std::nullopt : finder_.find(entity);
  if (!location || !may_start(entity, queue, *location, may_apply)) return;
  queue.sent_to = *location;
  queue.bounced_at.reset();
  ServerLink* link = context_.links.find(location->server);
  std::set<PeerId> held;
  for (auto next = queue.waiting.begin(); next != queue.waiting.end();) {
    const auto current = next++;
    const PeerId caller = current->second.caller;
    if (held.contains(caller) || frames_.holds_back(caller)) {
      held.insert(caller);
    } else if (link != nullptr) {
      current->second.send(context_, *link, entity, *location);
      sent_[current->first] = {location->server, entity};
      queue.unconfirmed.insert(queue.waiting.extract(current));
    } else if (const auto call = queue.waiting.extract(current); context_.router.is_pending(call.key())) {
      call.mapped().run_here(context_);
    }
  }
}

bool RequestForwarder::may_start(std::uint64_t entity, const Queue& queue, Location location, bool may_apply) const {
  if (!queue.unconfirmed.empty() && (queue.bounced_at || location != queue.sent_to)) return false;
  if (queue.bounced_at && location == queue.sent_to && context_.clock.now() < *queue.bounced_at + retry_after_bounce)
    return false;
  // If no server has the entity, this one says so.
  if (location.server == 0 || location.server == context_.self) return may_apply && !context_.is_leaving(entity);
  return !context_.links.is_silent(location.server);
}

auto RequestForwarder::take_unconfirmed(std::uint64_t route)
    -> std::pair<Queue*, std::map<std::uint64_t, PendingCall>::node_type> {
  const auto sent = sent_.find(route);
  const auto queue = sent != sent_.end() ? queues_.find(sent->second.entity) : queues_.end();
  if (queue == queues_.end() || !queue->second.unconfirmed.contains(route)) return {};
  return {&queue->second, queue->second.unconfirmed.extract(route)};
}

void RequestForwarder::note_accepted(std::uint64_t route) { take_unconfirmed(route); }

void RequestForwarder::bounce(std::uint64_t route) {
  if (queries_.bounce(route)) return;
  auto [queue, call] = take_unconfirmed(route);
  if (queue == nullptr) return;
  queue->bounced_at = context_.clock.now();
  queue->waiting.insert(std::move(call));
  finder_.forget(sent_.extract(route).mapped().entity);
}

void RequestForwarder::apply(ServerId server, const zone::Answer& answer) {
  const wire::Response& response = answer.response();
  const Router::Reply reply{static_cast<CommandStatus>(response.status()), response.payload()};
  if (answer.client() != 0) {
    RemotePeer* client = directory_.own_client(PeerId{answer.client()});
    if (client == nullptr) return;
    client->show_changes({PeerId::Server, answer.authors(), context_.tick_stamp});
    client->deliver_response(response.id(), reply.status, reply.payload);
  } else if (!queries_.apply(server, response.id(), reply) && sent_.erase(response.id()) != 0) {
    context_.router.conclude(response.id(), reply, answer.authors());
  }
}

void RequestForwarder::forget(ServerId server) {
  for (auto next = sent_.begin(); next != sent_.end();) {
    const auto [route, call] = *next++;
    if (call.server != server) continue;
    take_unconfirmed(route);
    finder_.forget(call.entity);
    sent_.erase(route);
    context_.router.conclude(route, {CommandStatus::AuthorityLost, "the handler's server stopped before it answered"});
  }
}

}  // namespace mayfly::detail
