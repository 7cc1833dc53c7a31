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
  std::vector<std::string> audience(emission.audience().begin(), emission.audience().end());
  std::ranges::sort(audience);
  has_restricted_ = has_restricted_ || !audience.empty() || (sender != PeerId::Server && !emission.echo());
  entries_.push_back({begin, encoded_.size(), journal_.slot_of(event.entity()).value(), event.component(), sender,
                      emission.echo(), std::move(audience)});
  if (sender != PeerId::Server || emission.echo()) {
    [[maybe_unused]] const bool posted = own_world_.receive_event(event);
    assert(posted);
  }
}

std::string_view EventLog::gather(const Member& client, const Reveal& reveal, Selection& selection) const {
  selection.is_all = !reveal && !has_restricted_;
  if (selection.is_all) return encoded_;
  selection.indexes.clear();
  selection.encoded.clear();
  for (const Entry& event : entries_) {
    if (reaches(event, client) && (!reveal || reveal(event.slot, event.component))) {
      selection.encoded.append(encoded_, event.begin, event.end - event.begin);
      selection.indexes.push_back(static_cast<std::uint32_t>(&event - entries_.data()));
    }
  }
  return selection.encoded;
}

void EventLog::clear() {
  encoded_.clear();
  entries_.clear();
  has_restricted_ = false;
}

bool EventLog::reaches(const Entry& event, const Member& client) {
  if (client.id() == event.sender) return event.echo;
  return event.audience.empty() ||
         std::ranges::any_of(client.identity()->attributes, [&](const std::string& attribute) {
           return std::ranges::binary_search(event.audience, attribute);
         });
}

}  // namespace mayfly::detail
