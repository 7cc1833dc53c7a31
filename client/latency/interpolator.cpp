#include "mayfly/latency/interpolator.h"

#include <utility>

namespace mayfly::detail {

Interpolator::State::State(std::uint64_t tick, RowView value, bool is_local) : track(tick, value), is_local(is_local) {
  if (is_local) after.assign(value);
  before = after;
}

void Interpolator::receive(State& state, std::uint64_t tick, RowView value, const UpdateTiming& timing) {
  if (state.is_local) return;
  // An update that fills a gap which has already been drawn changes the past.
  if (const double view = clock_.view_tick(); !state.has_guess && timing.may_follow_loss && view > state.track.end()) {
    state.guess.assign(state.track.latest());
    state.guessed_at = view;
    state.guessed_from = state.track.end();
    state.has_guess = true;
  }
  state.track.add(tick, value, timing, blender_, options_.teleports);
  state.track.forget_before(clock_.view_tick());
}

// The server's entity is drawn in the past, and the predicted one was drawn in the future. The entity slows down until
// the two meet, which unlike a fading offset never moves it backwards.
void Interpolator::take_over(State& state, std::uint64_t tick, RowView value, Seconds frame) {
  constexpr double share_while_moving = 1.0 / 3;
  const double view = clock_.view_tick();
  state.is_local = false;
  state.track = {tick, value};
  if (const double back = static_cast<double>(tick) - view; back > 0 && frame > Seconds{}) {
    result_.assign(value);
    blender_.shift(result_, state.after.view(), state.before.view(), back * (clock_.tick_duration() / frame));
    state.track.precede(view, result_.view());
  }
  const RowView drawn = std::exchange(state.has_guess, false) ? state.guess.view() : state.after.view();
  state.lead_share = blender_.distance(state.before.view(), state.after.view()) > 0 ? share_while_moving : 1;
  state.track.sample(view, 0, blender_, state.before);
  state.lead_distance = blender_.distance(drawn, state.before.view());
  state.lead_view = view;
  state.error.absorb(blender_, drawn, state.before.view());
}

void Interpolator::set_local(State& state, RowView value, std::optional<bool> has_teleported) {
  if (!std::exchange(state.is_local, true)) {
    const double view = clock_.view_tick();
    sample(state, view, result_);
    const bool snaps =
        state.track.teleports_after(view) || options_.teleports.includes(blender_, state.track.latest(), value);
    snaps ? state.error.clear() : state.error.absorb(blender_, result_.view(), value);
    state.after.assign(value);
    state.lead_distance = state.lead = 0;
  }
  std::swap(state.before, state.after);
  state.after.assign(value);
  state.snaps = has_teleported ? *has_teleported : options_.teleports.includes(blender_, state.before.view(), value);
  if (state.snaps) state.error.clear();
}

void Interpolator::set_remote(State& state, std::uint64_t tick, RowView value) const {
  state.is_local = state.has_guess = false;
  // Restart the track, since its samples are older than the local values already shown.
  state.track = {tick, value};
  options_.teleports.includes(blender_, state.after.view(), value)
      ? state.error.clear()
      : state.error.absorb(blender_, state.after.view(), value);
}

RowView Interpolator::draw(State& state, Seconds dt, double alpha) {
  const double view = clock_.view_tick();
  if (state.is_local) {
    blender_.blend(state.before.view(), state.after.view(), state.snaps ? 1 : alpha, result_);
  } else {
    if (state.has_guess) sample(state, state.guessed_at, result_);
    if (state.has_guess && result_ != state.guess) {
      const double lead_distance = state.lead_distance * state.error.weight();
      state.track.teleports_after(state.guessed_from)
          ? state.error.clear()
          : state.error.absorb(blender_, state.guess.view(), result_.view());
      state.lead_distance = lead_distance;
      state.before = result_;
    }
    if (state.lead_distance > 0) keep_place_after_stall(state, dt);
    sample(state, view, result_);
  }
  state.has_guess = state.is_local || (view > state.track.end() && may_be_moving(state));
  if (state.has_guess) {
    state.guess = result_;
    state.guessed_at = view;
    state.guessed_from = state.track.end();
  }
  state.lead_distance > 0 ? shorten_lead(state, dt) : state.error.fade(dt, options_.smoothing);
  state.error.apply(blender_, result_);
  return result_.view();
}

// The predicted entity flew on during a stall. Afterwards a backlog extends the track, and the view may skip ahead.
void Interpolator::keep_place_after_stall(State& state, Seconds dt) {
  const double view = clock_.view_tick();
  const double usual_step = dt / clock_.tick_duration();
  const double last_view = std::exchange(state.lead_view, view);
  sample(state, last_view, result_);
  if (result_ == state.before && view - last_view <= usual_step * 1.5) return;
  sample(state, view - usual_step, result_);
  state.error.absorb(blender_, state.before.view(), result_.view());
  state.before = result_;
  state.error.apply(blender_, result_);
  state.lead_distance = blender_.distance(result_.view(), state.before.view());
}

void Interpolator::shorten_lead(State& state, Seconds dt) const {
  const double moved = blender_.distance(state.before.view(), result_.view());
  state.before = result_;
  if (moved > 0) {
    state.error.reduce(state.lead_share * moved / state.lead_distance);
    state.lead = state.error.weight() * state.lead_distance / moved * (dt / clock_.tick_duration());
  } else if (clock_.view_tick() > state.track.end()) {
    state.error.fade(dt, options_.smoothing);
  }
  if (state.error.weight() == 0) state.lead_distance = state.lead = 0;
}

// If a later tick did not change the value, it is at rest.
bool Interpolator::may_be_moving(const State& state) const { return state.track.latest_tick() == clock_.newest_tick(); }

void Interpolator::sample(const State& state, double view_tick, Row& result) const {
  const double overrun = may_be_moving(state) ? options_.max_extrapolation / clock_.tick_duration() : 0;
  state.track.sample(view_tick, overrun, blender_, result);
}

}  // namespace mayfly::detail
