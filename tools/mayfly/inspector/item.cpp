#include "item.h"

#include <algorithm>

#include "capture/recorded_server.h"
#include "capture/records.h"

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

void add_corrections(const InputTypes& inputs, const wire::PeerFrame& frame, std::uint64_t peer,
                     std::vector<Item>& items) {
  for (const wire::Emission& emission : frame.emissions()) {
    const wire::Event& input = emission.event();
    if (const std::uint32_t count = inputs.corrections_in(input); count != 0)
      items.push_back({Item::Kind::Corrections, input.entity(), input.component(), input.event(), peer, 0, count});
  }
}

bool add_corrections(const InputTypes& inputs, const capture::ServerTick& tick, std::vector<Item>& items) {
  if (inputs.empty()) return true;
  wire::PeerFrame frame;
  for (const capture::ClientTick& news : tick.clients()) {
    for (const std::string& bytes : news.frames()) {
      if (!detail::parse(bytes, frame)) return false;
      add_corrections(inputs, frame, news.client(), items);
    }
  }
  return true;
}

/// A client's events are those that it was sent, and those that it emitted.
void add_events(const capture::ServerTick& tick, const wire::Tick& world, std::uint64_t client,
                std::vector<Item>& items) {
  const capture::ClientTick* news = client != 0 ? detail::client_tick_of(tick, client) : nullptr;
  const int count = std::min(world.events_size(), tick.event_senders_size());
  std::vector<bool> was_sent(count, client == 0 || (news != nullptr && news->all_events()));
  for (int index = 0; news != nullptr && index < news->events_size(); ++index) {
    if (news->events(index) < was_sent.size()) was_sent[news->events(index)] = true;
  }
  for (int index = 0; index < count; ++index) {
    if (was_sent[index] || tick.event_senders(index) == client)
      items.push_back(event_of(world.events(index), tick.event_senders(index)));
  }
}

bool add_servers(const InputTypes& inputs, const capture::ServerTick& tick, const wire::Tick& world,
                 std::uint64_t client, std::vector<Item>& items) {
  const auto first = std::ssize(items);
  for (const capture::Joined& joined : tick.joined())
    items.push_back({.kind = Item::Kind::Connected, .peer = joined.client(), .bytes = joined.address()});
  for (const capture::Left& left : tick.left()) items.push_back(departure_of(left, left.client()));
  for (const auto& change : tick.authority_changes()) items.push_back(authority_of(change, change.client()));
  if (!add_corrections(inputs, tick, items)) return false;
  const auto is_anothers = [client](const Item& item) { return client != 0 && item.peer != client; };
  items.erase(std::remove_if(items.begin() + first, items.end(), is_anothers), items.end());

  for (const capture::Call& call : tick.calls()) items.push_back(request_of(call, call.client()));
  for (const capture::Answer& answer : tick.answers()) items.push_back(response_of(answer, answer.client()));
  add_events(tick, world, client, items);
  return true;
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

std::string Item::key(std::size_t ordinal) const {
  const std::string number =
      is_command() ? std::to_string(peer) + '-' + std::to_string(request) : std::to_string(ordinal);
  return std::string(kind_name()) + '-' + number;
}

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

bool add_items(const Recording& recording, std::uint64_t client, const capture::Record& record, const wire::Tick& tick,
               std::vector<Item>& items) {
  if (record.has_server_tick()) return add_servers(recording.input_types(), record.server_tick(), tick, client, items);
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
  add_corrections(recording.input_types(), frame, recording_client, items);
  return true;
}

}  // namespace mayfly::tool
