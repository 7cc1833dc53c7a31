#include "mayfly/latency/interpolator.h"

#include <utility>

namespace mayfly::detail {

Interpolator::State::State(std::uint64_t tick, RowView value, bool is_local) : track(tick, value), is_local(is_local) {
  if (is_local) after.assign(value);
  before = after;
}

void Interpolator::receive(State& state, std::span<const Update> updates) {
  if (state.is_local) return;
  Track& track = state.track;
  const bool ends_extrapolation =
      track.latest_tick() == known_tick_ && clock_.view_tick() > track.end() && clock_.newest_tick() != known_tick_;
  if (ends_extrapolation) sample(state, known_tick_, extrapolated_);
  for (const Update& update : updates) track.add(update.tick, update.value.view(), blender_, options_.teleports);
  if (ends_extrapolation) {
    sample(state, clock_.newest_tick(), result_);
    smooth_jump(state, extrapolated_.view(), result_.view());
  }
  track.forget_before(clock_.view_tick());
}

void Interpolator::set_local(State& state, RowView value) {
  if (!std::exchange(state.is_local, true)) {
    sample(state, known_tick_, result_);
    smooth_jump(state, result_.view(), value);
    state.after.assign(value);
  }
  std::swap(state.before, state.after);
  state.after.assign(value);
}

void Interpolator::set_remote(State& state, std::uint64_t tick, RowView value) const {
  state.is_local = false;
  // Restart the track, since its samples are older than the local values already shown.
  state.track = {tick, value};
  smooth_jump(state, state.after.view(), value);
}

RowView Interpolator::draw(State& state, Seconds dt, double alpha) {
  if (state.is_local) {
    const bool snaps = options_.teleports.includes(blender_, state.before.view(), state.after.view());
    blender_.blend(state.before.view(), state.after.view(), snaps ? 1 : alpha, result_);
  } else {
    sample(state, known_tick_, result_);
  }
  state.error.fade(dt, options_.smoothing);
  state.error.apply(blender_, result_);
  return result_.view();
}

void Interpolator::sample(const State& state, std::uint64_t known_tick, Row& result) const {
  // If a later tick did not change the value, it is at rest: do not extrapolate.
  const bool may_be_moving = state.track.latest_tick() == known_tick;
  state.track.sample(clock_.view_tick(), may_be_moving ? options_.max_extrapolation / clock_.tick_duration() : 0,
                     blender_, result);
}

void Interpolator::smooth_jump(State& state, RowView from, RowView to) const {
  options_.teleports.includes(blender_, from, to) ? state.error.clear() : state.error.absorb(blender_, from, to);
}

}  // namespace mayfly::detail
