#include "item.h"

#include "capture/records.h"
#include "recording.h"

namespace mayfly::tool {
namespace {

template <class Response>
Item response_of(const Response& response, std::uint64_t caller) {
  return {.kind = Item::Kind::CommandResponses,
          .peer = caller,
          .request = response.id(),
          .code = response.status(),
          .bytes = response.payload()};
}

template <class Change>
Item authority_of(const Change& change, std::uint64_t peer) {
  return {Item::Kind::AuthorityChanges, change.entity(), change.component(), 0, peer, 0, change.state()};
}

Item event_of(const wire::Event& event, std::uint64_t sender) {
  return {Item::Kind::ReceivedEvents, event.entity(), event.component(), event.event(), sender, 0, 0, event.payload()};
}

Item departure_of(const capture::Left& left, std::uint64_t peer) {
  return {.kind = Item::Kind::Disconnected, .peer = peer, .code = left.reason(), .bytes = left.message()};
}

void add_servers(const capture::ServerTick& tick, const wire::Tick& world, std::vector<Item>& items) {
  for (const capture::Joined& joined : tick.joined())
    items.push_back({.kind = Item::Kind::Connected, .peer = joined.client(), .bytes = joined.address()});
  for (const capture::Left& left : tick.left()) items.push_back(departure_of(left, left.client()));
  for (const capture::Call& call : tick.calls()) items.push_back(request_of(call, call.client()));
  for (const capture::Answer& answer : tick.answers()) items.push_back(response_of(answer, answer.client()));
  for (const auto& change : tick.authority_changes()) items.push_back(authority_of(change, change.client()));
  for (int index = 0; index < std::min(world.events_size(), tick.event_senders_size()); ++index)
    items.push_back(event_of(world.events(index), tick.event_senders(index)));
}

void add_received(const wire::Tick& tick, std::vector<Item>& items) {
  for (const wire::Request& request : tick.requests()) {
    items.push_back({Item::Kind::CommandRequests, request.entity(), request.component(), request.command(), 0,
                     request.id(), 0, request.payload(), request.caller().name()});
  }
  for (const wire::Response& response : tick.responses()) items.push_back(response_of(response, recording_client));
  for (const auto& change : tick.authority_changes()) items.push_back(authority_of(change, recording_client));
  for (const wire::Event& event : tick.events()) items.push_back(event_of(event, 0));
}

}  // namespace

Item request_of(const capture::Call& call, std::uint64_t caller) {
  return {Item::Kind::CommandRequests,
          call.entity(),
          call.component(),
          call.command(),
          caller,
          call.id(),
          0,
          call.payload()};
}

bool add_items(const capture::Record& record, const wire::Tick& tick, std::vector<Item>& items) {
  if (record.has_server_tick()) add_servers(record.server_tick(), tick, items);
  if (record.has_received()) add_received(tick, items);
  if (record.has_call()) items.push_back(request_of(record.call(), recording_client));
  if (record.has_answer()) items.push_back(response_of(record.answer(), recording_client));
  if (record.has_left()) items.push_back(departure_of(record.left(), recording_client));
  if (!record.has_sent()) return true;
  wire::PeerFrame frame;
  if (!detail::parse(record.sent(), frame)) return false;
  for (const wire::Response& answer : frame.answers()) items.push_back(response_of(answer, 0));
  for (const wire::Emission& emission : frame.emissions())
    items.push_back(event_of(emission.event(), recording_client));
  return true;
}

}  // namespace mayfly::tool
