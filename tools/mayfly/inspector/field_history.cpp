#include "field_history.h"

#include <algorithm>
#include <charconv>
#include <cmath>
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
std::optional<double> to_plotted(const Json& value) {
  if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
  const std::string text = detail::scalar_text(value);
  if (value.is_string() && !is_integer(text)) return std::nullopt;
  const std::optional<double> number = detail::parse_number<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace

FieldHistory::FieldHistory(const Recording& recording, Field field, std::uint64_t start)
    : recording_(recording),
      field_(std::move(field)),
      playhead_(recording),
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
  if (boundary != samples_.begin() && boundary != samples_.end() && std::prev(boundary)->second == boundary->second)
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
  if (!segment.has_sought || !playhead_.is_valid()) playhead_.seek(segment.next);
  segment.has_sought = true;
  while (playhead_.play_up_to(segment.next) != nullptr) {
  }
  note(segment.next, sample());
  // Skip ahead, since the server sends a client no empty ticks.
  segment.next = std::max(segment.next + 1, playhead_.playback().upcoming_tick());
}

void FieldHistory::note(std::uint64_t tick, const Sample& sample) {
  samples_.erase(tick);
  const auto later = samples_.upper_bound(tick);
  if (later == samples_.begin() || std::prev(later)->second != sample) samples_.emplace_hint(later, tick, sample);
}

const FieldHistory::Sample& FieldHistory::sample() {
  detail::Replica& replica = playhead_.replica();
  const std::optional<detail::RowRef> row = replica.find(field_.entity, field_.component);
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
    double low = NAN;
    double high = NAN;
    for (; is_within() && std::max(next->first, tick) - tick < range.part_width(parts); ++next) {
      last = &next->second;
      low = std::fmin(low, last->number.value_or(NAN));
      high = std::fmax(high, last->number.value_or(NAN));
    }
    points.push_back({{"tick", tick},
                      {"low", low},
                      {"high", high},
                      {"number", last->number.value_or(NAN)},
                      {"hash", std::to_string(last->hash)},
                      {"text", last->text}});
  }
  return points;
}

}  // namespace mayfly::tool
