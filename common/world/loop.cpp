#include "mayfly/frame/loop.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "mayfly/core/usage_error.h"

namespace mayfly {
namespace {

constexpr int max_frames_behind = 20;

bool is_positive(double value) { return std::isfinite(value) && value > 0; }

}  // namespace

Loop::Loop(LoopOptions options) : options_(std::move(options)), frame_duration_(1000 / options_.frames_per_second) {
  if (!is_positive(options_.frames_per_second)) detail::misuse({"frames_per_second must be positive"});
  if (options_.max_frames_per_step < 1) detail::misuse({"max_frames_per_step must be at least 1"});
  if (options_.max_dt <= Duration::zero()) detail::misuse({"max_dt must be positive"});
}

TimePoint Loop::now() const { return options_.clock ? options_.clock->now() : std::chrono::steady_clock::now(); }

Loop::Step Loop::advance(TimePoint now) {
  Step step;
  if (!last_step_) {
    scaled_now_ = now.time_since_epoch();
    game_time_ = scaled_now_ - frame_duration_;
  } else if (paused_) {
    ++interruptions_;
  } else {
    const Milliseconds elapsed = Milliseconds(now - *last_step_) * time_scale_;
    scaled_now_ += elapsed;
    step.elapsed = std::max(elapsed, Milliseconds::zero());
  }

  // The first lag is one frame by definition. Computing it could round up to two.
  Milliseconds behind = std::exchange(last_step_, now) ? lag() : frame_duration_;
  if (std::exchange(is_frame_forced_, false) && !paused_ && behind <= Milliseconds::zero()) {
    given_up_ += behind - frame_duration_;
    behind = frame_duration_;
  }
  if (!paused_ && behind > Milliseconds::zero()) {
    if (behind > frame_duration_ * max_frames_behind) {
      ++interruptions_;
      given_up_ += behind - frame_duration_;
      behind = frame_duration_;
    }
    const Milliseconds max_dt = options_.max_dt;
    Milliseconds dt = frame_duration_;
    switch (options_.step_type) {
      case StepType::Fixed:
        step.frames = std::min(static_cast<int>(std::ceil(behind / dt)), options_.max_frames_per_step);
        break;
      case StepType::Variable:
        step.frames = 1;
        dt = std::min(behind, max_dt);
        break;
      case StepType::Semifixed:
        step.frames = static_cast<int>(std::ceil(behind / max_dt));
        dt = behind / step.frames;
        break;
    }
    step.dt = dt;
    for (int frame = 0; frame < step.frames; ++frame) game_time_ += dt;
  }
  step.alpha = options_.step_type == StepType::Fixed ? std::clamp(1 + lag() / frame_duration_, 0.0, 1.0) : 1.0;
  return step;
}

Seconds Loop::measure_engine_frame() {
  const TimePoint time = now();
  const std::optional<TimePoint> last = std::max(last_step_, last_engine_frame_);
  last_engine_frame_ = time;
  const Milliseconds elapsed = Milliseconds(std::max(time - last.value_or(time), Duration::zero())) * time_scale_;
  if (elapsed <= frame_duration_ * max_frames_behind) return elapsed;
  ++interruptions_;
  return frame_duration_;
}

Duration Loop::time_to_next_step(TimePoint now) const {
  if (!last_step_) return Duration::zero();
  // A slowed game still draws at the full rate.
  Milliseconds period = frame_duration_;
  if (options_.step_type == StepType::Fixed && !paused_) period = std::min(period, -lag() / time_scale_);
  // A frame is due only once the clock has passed game time.
  return std::max(std::chrono::floor<Duration>(period) + Duration{1} - (now - *last_step_), Duration::zero());
}

void Loop::set_time_scale(double scale) {
  if (!is_positive(scale)) detail::misuse({"a time scale must be positive: pause() stops time"});
  time_scale_ = scale;
}

}  // namespace mayfly
