#include "mayfly/timeline/track.h"

#include <cmath>

#include "base/median.h"

namespace mayfly::detail {
namespace {

// In ticks.
constexpr double longest_gap_in_motion = 30;
constexpr double unevenness = 2;

/// A small lag decays slowly, since it hides a writer's jitter, which will recur. A large one decays quickly.
double faded(double lag, double ticks) {
  constexpr double small = unevenness + 1;
  const double large_part = std::max(lag - small, 0.0);
  return lag - large_part * (1 - std::pow(0.98, ticks)) - 0.005 * ticks;
}

}  // namespace

ChangeTiming::Span ChangeTiming::place(std::uint64_t tick) {
  const auto now = static_cast<double>(tick);
  const auto gap = static_cast<double>(tick - std::exchange(tick_, tick));
  const double median = median_of(gaps_[0], gaps_[1], gap);
  gaps_ = {gaps_[1], gap};

  const double usual = median <= longest_gap_in_motion ? median : 1;
  const bool is_motion = gap <= usual + unevenness;
  const double length = is_motion ? gap : usual;
  if (lag_ != 0 || length > 1) lag_ = std::max(faded(lag_, gap), length > 1 ? length : 0);

  const double end = now + lag_;
  // A client cannot have received the change before its tick began.
  const double start = std::max({shown_at_, now - 1, is_motion ? 0 : end - length});
  shown_at_ = end;
  return {start, end};
}

double ChangeTiming::place_without_motion(std::uint64_t tick) {
  tick_ = tick;
  return shown_at_ = std::max(shown_at_, static_cast<double>(tick));
}

Track::Track(std::uint64_t tick, RowView value)
    : timing_(tick),
      column_count_(value.columns.size()),
      blob_count_(value.blobs.size()),
      samples_{{static_cast<double>(tick), true}},
      columns_(value.columns.begin(), value.columns.end()),
      blobs_(value.blobs.begin(), value.blobs.end()) {}

void Track::add(std::uint64_t tick, RowView value, const RowBlender& blender, const RowTeleports& teleports) {
  if (tick <= latest_tick()) return set_latest(value);
  if (blender.has_motion(latest(), value)) {
    const ChangeTiming::Span span = timing_.place(tick);
    const bool snaps = teleports.includes(blender, latest(), value);
    if (span.start > end()) extend({span.start, true});
    extend({span.end, snaps});
  } else if (const double at = timing_.place_without_motion(tick); at > end()) {
    extend({at, true});
  }
  set_latest(value);
}

void Track::sample(double tick, double overrun, const RowBlender& blender, Row& result) const {
  auto next = static_cast<std::size_t>(std::ranges::upper_bound(samples_, tick, {}, &Sample::at) - samples_.begin());
  if (next == 0) return result.assign(value_of(0));
  if (next == samples_.size()) {
    if (samples_.back().snaps) return result.assign(latest());
    tick = std::min(tick, end() + overrun);
    --next;
  }
  if (samples_[next].snaps) return result.assign(value_of(next - 1));
  const double start = samples_[next - 1].at;
  blender.blend(value_of(next - 1), value_of(next), (tick - start) / (samples_[next].at - start), result);
}

void Track::forget_before(double tick) {
  // Keep the last two samples, for extrapolation.
  if (samples_.size() <= 2) return;
  const auto next = std::ranges::upper_bound(samples_.begin() + 1, samples_.end() - 1, tick, {}, &Sample::at);
  const std::ptrdiff_t count = next - 1 - samples_.begin();
  samples_.erase(samples_.begin(), next - 1);
  columns_.erase(columns_.begin(), columns_.begin() + count * static_cast<std::ptrdiff_t>(column_count_));
  blobs_.erase(blobs_.begin(), blobs_.begin() + count * static_cast<std::ptrdiff_t>(blob_count_));
}

void Track::extend(Sample sample) {
  samples_.push_back(sample);
  columns_.resize(columns_.size() + column_count_);
  blobs_.resize(blobs_.size() + blob_count_);
  set_latest(value_of(samples_.size() - 2));
}

void Track::set_latest(RowView value) {
  std::ranges::copy_backward(value.columns, columns_.end());
  std::ranges::copy_backward(value.blobs, blobs_.end());
}

}  // namespace mayfly::detail
