#include "request_log.h"

#include <algorithm>

namespace mayfly::tool {

RequestLog::Exchange& RequestLog::ask(const Item& request, std::uint64_t tick, std::int64_t time) {
  by_request_.push_back({request.peer, request.request, request.entity, request.component, request.id, tick, 0, time});
  pending_[{request.peer, request.request}] = &by_request_.back();
  return by_request_.back();
}

void RequestLog::answer(const Item& response, std::uint64_t tick, std::int64_t time) {
  const auto node = pending_.extract({response.peer, response.request});
  if (node.empty()) return;
  Exchange& exchange = *node.mapped();
  exchange.answered_tick = tick;
  exchange.answered_at = time;
  exchange.status = response.code;
  by_response_.push_back(&exchange);
}

const RequestLog::Exchange* RequestLog::find(const Item& item, std::uint64_t tick) const {
  const auto matches = [&item](const Exchange& exchange) {
    return exchange.caller == item.peer && exchange.request == item.request;
  };
  if (item.kind == Item::Kind::CommandRequests) {
    for (const Exchange& exchange : std::ranges::equal_range(by_request_, tick, {}, &Exchange::asked_tick)) {
      if (matches(exchange)) return &exchange;
    }
    return nullptr;
  }
  for (const Exchange* exchange : std::ranges::equal_range(by_response_, tick, {}, &Exchange::answered_tick)) {
    if (matches(*exchange)) return exchange;
  }
  return nullptr;
}

}  // namespace mayfly::tool
