#include "query_merger.h"

#include <algorithm>

namespace mayfly::detail {

void QueryMerger::add(PendingCall call) {
  QueryEntitiesRequest request = mayfly::decode<QueryEntitiesRequest>(call.request.payload()).value();
  const bool only_counts = std::exchange(request.count_only, false);
  // The ids are needed, since an entity that is being handed over is found on two servers.
  if (only_counts) request.components = std::vector<std::uint32_t>();
  call.request.set_payload(mayfly::encode(request).value());
  const std::uint64_t route = call.route;
  queries_.emplace(route, Query{std::move(call), only_counts});
}

void QueryMerger::pump() {
  std::erase_if(queries_, [this](const auto& entry) { return !context_.router.is_pending(entry.first); });
  for (auto& [route, query] : queries_) advance(query);
}

void QueryMerger::advance(Query& query) {
  // A dead server's entities are about to be on others, which may have answered already.
  if (std::ranges::any_of(query.awaited, std::bind_front(&ZoneContext::is_dead, &context_)))
    return context_.router.conclude(query.call.route,
                                    {CommandStatus::AuthorityLost, "a server stopped before it answered"});
  if (query.sent_at_tick == 0 && context_.state.is_settled) {
    query.sent_at_tick = context_.tick();
    query.awaited.insert(context_.self);
    for (auto& [server, link] : context_.links) {
      query.awaited.insert(server);
      query.call.send(context_, link);
    }
  } else if (query.awaited.contains(context_.self)) {
    // In the same tick as the others.
    query.call.run_here(context_, [this, route = query.call.route](CommandStatus status, std::string_view payload,
                                                                   Authors /*authors*/) {
      apply(context_.self, route, {status, std::string(payload)});
    });
  }
}

bool QueryMerger::apply(ServerId server, std::uint64_t route, const Router::Reply& reply) {
  const auto entry = queries_.find(route);
  if (entry == queries_.end()) return false;
  Query& query = entry->second;
  Result<QueryEntitiesResponse> part = mayfly::decode<QueryEntitiesResponse>(reply.payload);
  if (reply.status != CommandStatus::Success || !part) {
    context_.router.conclude(route, reply);
    return true;
  }
  for (auto& [id, values] : part->entities) query.found.entities[id] = std::move(values);
  query.awaited.erase(server);
  if (!query.awaited.empty()) return true;
  query.found.count = query.found.entities.size();
  if (query.only_counts) query.found.entities.clear();
  Router::Reply joined{CommandStatus::Success, mayfly::encode(query.found).value()};
  if (joined.payload.size() > max_query_bytes) joined = {CommandStatus::ApplicationError, std::string(oversized_query)};
  context_.router.conclude(route, joined);
  return true;
}

bool QueryMerger::bounce(std::uint64_t route) {
  return apply(0, route, {CommandStatus::Overloaded, "another server has yet to hear of the caller"});
}

}  // namespace mayfly::detail
