#include "event_log.h"

#include <algorithm>
#include <cassert>

namespace mayfly::detail {

void EventLog::add(PeerId sender, const wire::Emission& emission) {
  // Field by field, so that nothing else of a client's making reaches the others.
  envelope_.Clear();
  wire::Event& event = *envelope_.add_events();
  event.set_entity(emission.event().entity());
  event.set_component(emission.event().component());
  event.set_event(emission.event().event());
  event.set_payload(emission.event().payload());

  const std::size_t begin = encoded_.size();
  envelope_.AppendToString(&encoded_);
  if (!emission.audience().empty() || (sender != PeerId::Server && !emission.echo())) {
    std::vector<std::string> audience(emission.audience().begin(), emission.audience().end());
    std::ranges::sort(audience);
    restricted_.push_back({begin, encoded_.size(), sender, emission.echo(), std::move(audience)});
  }
  if (sender != PeerId::Server || emission.echo()) {
    [[maybe_unused]] const bool posted = own_world_.receive_event(event);
    assert(posted);
  }
}

std::string_view EventLog::gather(const Member& client) {
  gathered_.clear();
  std::size_t next = 0;
  for (const Restricted& event : restricted_) {
    if (reaches(event, client)) continue;
    gathered_.append(encoded_, next, event.begin - next);
    next = event.end;
  }
  return next == 0 ? encoded_ : gathered_.append(encoded_, next);
}

void EventLog::clear() {
  encoded_.clear();
  restricted_.clear();
}

bool EventLog::reaches(const Restricted& event, const Member& client) {
  if (client.id() == event.sender) return event.echo;
  return event.audience.empty() ||
         std::ranges::any_of(client.identity()->attributes, [&](const std::string& attribute) {
           return std::ranges::binary_search(event.audience, attribute);
         });
}

}  // namespace mayfly::detail
