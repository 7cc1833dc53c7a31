#include "field_history.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/parse_number.h"
#include "schema/row_codec.h"

namespace mayfly::tool {

using detail::Json;

namespace {

constexpr std::size_t max_sample_length = 80;

const Json* follow_path(const Json* value, const std::vector<std::string>& path) {
  for (auto step = path.begin(); value != nullptr && step != path.end(); ++step) {
    const std::size_t index = detail::parse_number<std::size_t>(*step).value_or(SIZE_MAX);
    value = value->is_array() && index < value->size() ? &value->at(index) : detail::find_member(*value, *step);
  }
  return value;
}

bool is_integer(const std::string& text) {
  return std::to_string(detail::parse_number<std::int64_t>(text).value_or(0)) == text ||
         std::to_string(detail::parse_number<std::uint64_t>(text).value_or(0)) == text;
}

/// Also parses strings, since 64-bit integers are printed in quotes.
std::optional<ExactNumber> to_plotted(const Json& value) {
  if (value.is_boolean()) return ExactNumber{value.get<bool>() ? 1.0 : 0.0};
  const std::string text = detail::scalar_text(value);
  return value.is_string() && !is_integer(text) ? std::nullopt : ExactNumber::parse(text);
}

}  // namespace

Json FieldHistory::Sample::digits() const {
  if (!number) return {};
  if (text == "true" || text == "false") return text == "true" ? "1" : "0";
  return text.starts_with('"') ? text.substr(1, text.size() - 2) : text;
}

Json FieldHistory::Sample::describe() const {
  return {{"number", digits()}, {"hash", std::to_string(hash)}, {"text", text}};
}

FieldHistory::FieldHistory(const Recording& recording, Field field, std::uint64_t start)
    : recording_(recording),
      field_(std::move(field)),
      playhead_(recording, field_.client),
      known_{start, start},
      segment_({start, start, start}) {}

bool FieldHistory::read_on() {
  if (!segment_ && !plan_segment()) return false;
  Segment& segment = *segment_;
  std::uint64_t reached = segment.last;
  try {
    play(segment);
    if (segment.next <= segment.last && segment.next != 0) reached = segment.next - 1;
  } catch (const detail::CaptureError& /*damage*/) {
    // The page shows the corrupt range. Assume that the value is unchanged until the next readable keyframe.
    reached = std::min(segment.last, recording_.keyframe_after(segment.next) - 1);
    segment.next = reached + 1;
  }
  known_.last = std::max(known_.last, reached);
  if (reached != segment.last) return true;
  known_.first = std::min(known_.first, segment.first);
  // The old first sample is redundant if the sample before it has the same value.
  const auto boundary = samples_.lower_bound(segment.last);
  if (boundary != samples_.begin() && boundary != samples_.end() && std::prev(boundary)->second == boundary->second &&
      !last_values_.contains(boundary->first))
    samples_.erase(boundary);
  segment_.reset();
  return true;
}

bool FieldHistory::plan_segment() {
  const detail::TickRange all = recording_.ticks();
  const bool can_go_back = known_.first > all.first;
  if (!can_go_back && known_.last >= all.last) return false;
  const bool follows_on = !went_back_;
  went_back_ = can_go_back && (!went_back_ || known_.last >= all.last);
  if (went_back_) {
    // Each segment costs a seek, so double the length.
    segment_length_ += std::min(segment_length_, UINT64_MAX - segment_length_);
    const std::uint64_t first = known_.first - std::min(segment_length_, known_.first - all.first);
    segment_ = {first, first, known_.first};
  } else {
    segment_ = {known_.last + 1, known_.last + 1, known_.last + std::min(segment_length_, all.last - known_.last),
                follows_on};
  }
  return true;
}

void FieldHistory::play(Segment& segment) {
  const std::uint64_t tick = segment.next;
  if (!segment.has_sought || !playhead_.is_valid()) seek_before(tick);
  segment.has_sought = true;
  const detail::ChangeHandler watch = [this, tick](const detail::ChangeSet& changes) {
    note_removal(changes, tick);
    return Result<>();
  };
  while (playhead_.play_up_to(tick, watch) != nullptr) {
  }
  note(tick, sample_of(playhead_.shown(), playhead_.shown().find(field_.entity, field_.component)));
  // Skip ahead, since the server sends a client no empty ticks.
  segment.next = std::max(tick + 1, playhead_.playback().upcoming_tick());
}

void FieldHistory::seek_before(std::uint64_t tick) {
  try {
    playhead_.seek(std::max<std::uint64_t>(tick, 1) - 1);
  } catch (const detail::CaptureError& /*damage*/) {
    // The tick may be that of the keyframe which follows the damage.
    playhead_.seek(tick);
  }
}

void FieldHistory::note_removal(const detail::ChangeSet& changes, std::uint64_t tick) {
  detail::Replica& replica = *changes.replica;
  const auto note_row = [&](detail::RowRef row) {
    if (replica.type(row).id != field_.component || replica.info(row).entity != field_.entity) return;
    if (const Sample& last = sample_of(replica, row); !last.text.empty()) last_values_[tick] = last;
  };
  for (const detail::ChangeSet::TableDelta* delta : changes.tables) {
    for (const std::uint32_t place : delta->removed) note_row({delta->table, place});
  }
  for (const auto& entity : changes.removed_entities) {
    if (entity.id == field_.entity) std::ranges::for_each(changes.rows_of(entity), note_row);
  }
}

void FieldHistory::note(std::uint64_t tick, const Sample& sample) {
  samples_.erase(tick);
  const auto later = samples_.upper_bound(tick);
  if (later == samples_.begin() || std::prev(later)->second != sample || last_values_.contains(tick))
    samples_.emplace_hint(later, tick, sample);
}

const FieldHistory::Sample& FieldHistory::sample_of(const detail::Replica& replica, std::optional<detail::RowRef> row) {
  std::optional<std::string> bytes;
  if (row) bytes = encode_row(replica.type(*row), replica.view(*row));
  if (std::exchange(last_row_, bytes) == bytes) return last_sample_;
  last_sample_ = {};
  if (!row) return last_sample_;
  const Result<Json> whole = recording_.codec().write(replica.type(*row), *bytes);
  if (const Json* value = whole ? follow_path(&*whole, field_.path) : nullptr) {
    const std::string text = detail::to_text(*value);
    last_sample_ = {text.substr(0, max_sample_length), std::hash<std::string>{}(text), to_plotted(*value)};
  }
  return last_sample_;
}

Json FieldHistory::describe(detail::TickRange range, std::uint64_t parts, std::uint64_t tick) const {
  // The first sample is not a change. Nor is a sample in an unfinished backward segment.
  const auto change_at = [this](auto sample) {
    return sample != samples_.begin() && sample != samples_.end() && sample->first > known_.first ? Json(sample->first)
                                                                                                  : Json();
  };
  const auto not_earlier = samples_.lower_bound(tick);
  const bool is_known = known_.contains(tick);
  const bool is_complete =
      !segment_ && known_.first <= recording_.ticks().first && known_.last >= recording_.ticks().last;
  return {{"from", known_.first},
          {"to", known_.last},
          {"complete", is_complete},
          {"previous", is_known && not_earlier != samples_.begin() ? change_at(std::prev(not_earlier)) : Json()},
          {"next", is_known ? change_at(samples_.upper_bound(tick)) : Json()},
          {"points", plot({std::max(range.first, known_.first), std::min(range.last, known_.last)}, parts)}};
}

Json FieldHistory::plot(detail::TickRange range, std::uint64_t parts) const {
  Json points = Json::array();
  auto next = samples_.upper_bound(range.first);
  if (next != samples_.begin()) --next;
  const auto is_within = [&] { return next != samples_.end() && next->first <= range.last; };
  while (range.first <= range.last && is_within()) {
    const std::uint64_t tick = std::max(next->first, range.first);
    const Sample* last = &next->second;
    const Sample* removed = nullptr;
    const Sample* low = last;
    const Sample* high = last;
    const auto include = [&](const Sample& sample) {
      if (sample.number && (!low->number || sample.number < low->number)) low = &sample;
      if (sample.number > high->number) high = &sample;
    };
    for (; is_within() && std::max(next->first, tick) - tick < range.part_width(parts); ++next) {
      last = &next->second;
      include(*last);
      const auto found = last_values_.find(next->first);
      if (found == last_values_.end() || next->first < range.first) continue;
      removed = &found->second;
      include(*removed);
    }
    Json point{{"tick", tick}, {"low", low->digits()}, {"high", high->digits()}};
    point.update(last->describe());
    if (removed != nullptr) point["removed"] = removed->describe();
    points.push_back(std::move(point));
  }
  return points;
}

}  // namespace mayfly::tool
