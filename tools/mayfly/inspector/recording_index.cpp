#include "recording_index.h"

#include <cmath>
#include <functional>

#include "captures/traffic.h"

namespace mayfly::tool {
namespace {

std::uint64_t ticks_per_quarter_second(const Recording& recording) {
  return static_cast<std::uint64_t>(std::ceil(recording.ticks_per_second() / 4));
}

}  // namespace

RecordingIndex::RecordingIndex(const Recording& recording)
    : recording_(recording),
      reader_(recording, {}),
      by_client_(recording.ticks().first, ticks_per_quarter_second(recording)),
      by_component_(by_client_),
      links_(by_client_.first_tick(), by_client_.ticks_per_bucket()) {}

bool RecordingIndex::read_on() {
  constexpr std::uint64_t bytes_per_turn = std::uint64_t{256} * 1024;
  const ItemReader::Observer observe = std::bind_front(&RecordingIndex::count, this);
  for (const std::uint64_t end = reader_.bytes_read() + bytes_per_turn; reader_.bytes_read() < end;) {
    if (!reader_.next(observe)) {
      tick_ = recording_.ticks().last;
      return false;
    }
    for (const DatedItem& dated : reader_.items()) take(dated);
  }
  tick_ = reader_.tick();
  return true;
}

std::vector<Item> RecordingIndex::out_of_band_items(std::uint64_t tick) const {
  std::vector<Item> items;
  for (auto [next, end] = out_of_band_.equal_range(tick); next != end; ++next) items.push_back(next->second);
  return items;
}

bool RecordingIndex::count(const capture::Record& record, const wire::Tick& received) {
  const std::uint64_t tick = reader_.tick();
  const auto count_client = [&](std::uint64_t client, Traffic traffic) {
    by_client_.add(recording_.is_clients() ? recording_client : client, tick,
                   {traffic.bytes_sent, traffic.bytes_received});
  };
  const auto count_component = [&](std::uint32_t id, Traffic traffic) {
    by_component_.add(id, tick, {traffic.bytes_sent, traffic.bytes_received});
  };
  links_.add_round_trips(record, tick);
  return count_traffic(record, received, {count_client, count_component});
}

void RecordingIndex::take(const DatedItem& dated) {
  using enum Item::Kind;
  const Item& item = dated.item;
  markers_.add(item, dated.tick);
  if (item.kind == Corrections) links_.add(item.peer, dated.tick, {.corrections = item.code});
  if (item.kind == Mark || (recording_.is_clients() && (item.kind == Connected || item.kind == Disconnected)))
    out_of_band_.emplace(dated.tick, item);
}

}  // namespace mayfly::tool
