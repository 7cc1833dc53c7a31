#include "event_log.h"
#include "protocol/event_payload.h"

#include <algorithm>
#include <cassert>
#include <tuple>

namespace mayfly::detail {

void EventLog::add(PeerId sender, const wire::Emission& emission, bool is_relayed) {
  // Copy field by field, so that a client's unknown fields are not forwarded.
  envelope_.Clear();
  wire::Event& event = *envelope_.add_events();
  event.set_entity(emission.event().entity());
  event.set_component(emission.event().component());
  event.set_event(emission.event().event());
  event.set_payload(emission.event().payload());

  const SchemaModel& model = journal_.replica().model();
  round_payload(event, model);
  if (!is_relayed && (sender != PeerId::Server || emission.echo())) {
    [[maybe_unused]] const bool posted = own_world_.receive_event(event);
    assert(posted);
  }
  compact_payload(event, model);
  const std::size_t begin = encoded_.size();
  std::ignore = envelope_.AppendToString(&encoded_);
  std::vector<std::string> audience(emission.audience().begin(), emission.audience().end());
  std::ranges::sort(audience);
  has_restricted_ = has_restricted_ || !audience.empty() || (sender != PeerId::Server && !emission.echo());
  const auto index = static_cast<std::uint32_t>(entries_.size());
  if (audience.empty() || emission.echo()) {
    unaddressed_.push_back(index);
  } else {
    for (const std::string& attribute : audience) by_attribute_.emplace(attribute, index);
  }
  entries_.push_back({begin, encoded_.size(), journal_.slot_of(event.entity()).value(), event.component(), sender,
                      emission.echo(), std::move(audience), is_relayed});
}

std::string_view EventLog::gather(const RoomPeer& client, const Reveal& reveal, Selection& selection) const {
  selection.is_all = entries_.empty() || (!reveal && !has_restricted_);
  if (selection.is_all) return encoded_;
  std::vector<std::uint32_t>& indexes = selection.indexes = unaddressed_;
  for (const std::string& attribute : client.identity()->attributes) {
    for (auto [entry, end] = by_attribute_.equal_range(attribute); entry != end; ++entry)
      indexes.push_back(entry->second);
  }
  if (indexes.size() != unaddressed_.size()) {
    std::ranges::sort(indexes);
    indexes.erase(std::ranges::unique(indexes).begin(), indexes.end());
  }
  selection.encoded.clear();
  std::size_t kept = 0;
  for (const std::uint32_t index : indexes) {
    const Entry& event = entries_[index];
    if (!reaches(event, client) || (reveal && !reveal(event.slot, event.component))) continue;
    selection.encoded.append(encoded_, event.begin, event.end - event.begin);
    indexes[kept++] = index;
  }
  indexes.resize(kept);
  return selection.encoded;
}

void EventLog::clear() {
  encoded_.clear();
  entries_.clear();
  unaddressed_.clear();
  by_attribute_.clear();
  has_restricted_ = false;
}

bool EventLog::reaches(const Entry& event, const RoomPeer& client) {
  if (client.id() == event.sender) return event.echo;
  return event.audience.empty() ||
         std::ranges::any_of(client.identity()->attributes, [&](const std::string& attribute) {
           return std::ranges::binary_search(event.audience, attribute);
         });
}

}  // namespace mayfly::detail
