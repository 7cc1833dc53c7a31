#include "recording_index.h"

#include <algorithm>
#include <cmath>

#include "capture/records.h"
#include "captures/traffic.h"

namespace mayfly::tool {
namespace {

constexpr std::size_t bytes_per_turn = std::size_t{256} * 1024;

Bandwidth quarter_seconds(const Recording& recording) {
  return {recording.ticks().first, static_cast<std::uint64_t>(std::ceil(recording.ticks_per_second() / 4))};
}

}  // namespace

RecordingIndex::RecordingIndex(const Recording& recording)
    : recording_(recording),
      file_(recording.file()),
      by_client_(quarter_seconds(recording)),
      by_component_(quarter_seconds(recording)) {}

bool RecordingIndex::read_on() {
  try {
    for (std::size_t size = 0; size < bytes_per_turn && !has_ended_;) {
      const std::optional<std::string_view> bytes = file_.next();
      if (!bytes) {
        tick_ = recording_.ticks().last;
        return false;
      }
      size += bytes->size();
      if (wants_keyframe_ || !detail::is_keyframe(*bytes)) take(*bytes);
    }
  } catch (const detail::CaptureError& damage) {
    if (damage_.empty()) damage_ = damage.what() + (", after tick " + std::to_string(moment_.tick()));
    skip_damage();
  }
  if (has_ended_) tick_ = recording_.ticks().last;
  return !has_ended_;
}

std::vector<Item> RecordingIndex::out_of_band_items(std::uint64_t tick) const {
  std::vector<Item> items;
  for (auto [next, end] = out_of_band_.equal_range(tick); next != end; ++next) items.push_back(next->second);
  return items;
}

void RecordingIndex::take(std::string_view bytes) {
  wants_keyframe_ = false;
  if (!detail::parse(bytes, record_)) file_.refuse("a record is malformed");
  detail::advance(moment_, record_);
  if (moment_.connection() != recording_.connection()) {
    has_ended_ = moment_.connection() > recording_.connection();
    return;
  }
  tick_ = std::max({tick_, moment_.tick(), recording_.ticks().first});
  if (record_.has_keyframe()) inherit_calls(record_.keyframe());
  if (record_.has_mark() || record_.has_joined() || record_.has_left()) {
    take_out_of_band(record_);
    return;
  }

  const auto count_client = [this](std::uint64_t client, Traffic traffic) {
    by_client_.add(recording_.is_clients() ? recording_client : client, tick_, traffic);
  };
  const auto count_component = [this](std::uint32_t id, Traffic traffic) { by_component_.add(id, tick_, traffic); };
  std::vector<Item> items;
  const bool is_valid = (!record_.has_received() || detail::parse(record_.received().tick(), received_)) &&
                        add_items(record_, received_, items) &&
                        count_traffic(record_, received_, {count_client, count_component});
  if (!is_valid) file_.refuse("a record is malformed");
  for (Item& item : items) {
    markers_.add(item, tick_);
    undated_.emplace_back(tick_, std::move(item));
  }
  if (record_.has_server_tick()) date_items(moment_.time(), record_.server_tick().sent_at());
  if (record_.has_frame_end()) date_items(moment_.time(), moment_.time());
}

void RecordingIndex::take_out_of_band(const capture::Record& record) {
  std::vector<Item> items;
  std::uint64_t tick = tick_;
  if (record.has_mark()) {
    items.push_back({.kind = Item::Kind::Mark, .bytes = record.mark().text()});
    tick = std::max(record.mark().tick(), recording_.ticks().first);
  } else if (record.has_joined()) {
    items.push_back({.kind = Item::Kind::Connected, .peer = recording_client, .bytes = record.joined().address()});
  } else {
    std::ignore = add_items(record, received_, items);
    date_items(moment_.time(), moment_.time());
    has_ended_ = true;
  }
  markers_.add(items.front(), tick);
  out_of_band_.emplace(tick, std::move(items.front()));
}

void RecordingIndex::inherit_calls(const capture::Keyframe& keyframe) {
  for (const capture::Call& call : keyframe.calls()) {
    const auto caller = recording_.is_clients() ? recording_client : call.client();
    requests_.ask(request_of(call, caller), tick_, 0).is_inherited = true;
  }
}

void RecordingIndex::date_items(std::int64_t asked_at, std::int64_t answered_at) {
  for (const auto& [tick, item] : undated_) {
    if (item.kind == Item::Kind::CommandRequests) requests_.ask(item, tick, asked_at);
    if (item.kind == Item::Kind::CommandResponses) requests_.answer(item, tick, answered_at);
  }
  undated_.clear();
}

void RecordingIndex::skip_damage() {
  const capture::Index::Entry* keyframe = file_.next_keyframe();
  has_ended_ = keyframe == nullptr || file_.is_overwritten();
  if (moment_.connection() == recording_.connection()) {
    const bool goes_on = !has_ended_ && keyframe->moment().connection() == moment_.connection();
    gaps_.push_back({moment_.tick() + 1, goes_on ? keyframe->moment().tick() : recording_.ticks().last});
  }
  wants_keyframe_ = true;
  undated_.clear();
  if (keyframe != nullptr) file_.go_to(keyframe->offset());
}

}  // namespace mayfly::tool
