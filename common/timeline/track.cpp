#include "mayfly/timeline/track.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mayfly::detail {
namespace {

/// When its interval shrinks, a value runs this much faster until its lag has shrunk too.
constexpr double catch_up_rate = 0.2;
/// The most consecutive datagrams whose loss is interpolated across.
constexpr double most_bridged_losses = 3;

}  // namespace

Track::Track(std::uint64_t tick, RowView value)
    : tick_(tick),
      column_count_(value.columns.size()),
      blob_count_(value.blobs.size()),
      samples_{{static_cast<double>(tick), true}},
      columns_(value.columns.begin(), value.columns.end()),
      blobs_(value.blobs.begin(), value.blobs.end()) {}

void Track::add(std::uint64_t tick, RowView value, const UpdateTiming& timing, const RowBlender& blender,
                const RowTeleports& teleports) {
  if (tick <= tick_) return set_latest(value);
  const auto now = static_cast<double>(tick);
  const auto gap = static_cast<double>(tick - std::exchange(tick_, tick));
  const auto interval = static_cast<double>(timing.interval);
  lag_ = std::max(interval - 1, lag_ - catch_up_rate * gap);
  const double last_step = std::exchange(step_, 0);
  if (!blender.has_motion(latest(), value)) {
    if (now > end()) extend({now, true});
    return set_latest(value);
  }

  const double distance = blender.distance(latest(), value);
  const bool bridges_loss = timing.may_follow_loss && last_step != 0 && gap <= interval + most_bridged_losses;
  double step = timing.is_merged ? distance / interval : distance - (bridges_loss ? last_step * (gap - 1) : 0);
  if (timing.longest_step > 0) step = timing.longest_step;
  const bool is_teleport = step > teleports.farther_than || (teleports.when && teleports.when(latest(), value));

  // Before its tick began, a client cannot have known that the value would move.
  if (!bridges_loss && now - 1 > end()) extend({now - 1, true});
  extend({std::max(now + lag_, std::nextafter(end(), INFINITY)), is_teleport || timing.snaps});
  set_latest(value);
  if (is_teleport) teleported_at_ = end();
  if (!is_teleport) step_ = std::max(distance / (bridges_loss ? gap : interval), 1e-300);
}

void Track::precede(double tick, RowView value) {
  samples_.front().snaps = false;
  samples_.insert(samples_.begin(), {tick, true});
  columns_.insert(columns_.begin(), value.columns.begin(), value.columns.end());
  blobs_.insert(blobs_.begin(), value.blobs.begin(), value.blobs.end());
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
