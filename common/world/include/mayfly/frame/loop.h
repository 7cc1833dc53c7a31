#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "mayfly/core/clock.h"
#include "mayfly/core/time.h"

namespace mayfly {
namespace detail {
struct LoopAccess;
}

enum class StepType : std::uint8_t {
  /// Every frame has the same dt, and a step runs as many as are due.
  Fixed,
  /// One frame per step, whose dt is the elapsed time, up to `max_dt`.
  Variable,
  /// The elapsed time is split into equal frames of at most `max_dt`.
  Semifixed,
};

struct LoopOptions {
  double frames_per_second{50};
  StepType step_type{StepType::Fixed};
  /// For fixed steps. Later steps catch up on the rest.
  int max_frames_per_step{5};
  /// For variable and semifixed steps.
  Duration max_dt{std::chrono::milliseconds{40}};
  /// Skips drawing in a step that ran no frame, for games that do not interpolate.
  bool render_only_after_update{};
  /// Null means the steady clock.
  std::shared_ptr<const Clock> clock{};
};

/// Decides how many frames each step runs, and how long they are.
///
/// Game time stays at or just ahead of the clock. A loop that falls more than 20 frames behind, as under a debugger,
/// skips that time instead of catching up.
class Loop {
 public:
  /// Throws UsageError for a rate or limit that is not positive.
  explicit Loop(LoopOptions options = {});

  [[nodiscard]] const LoopOptions& options() const { return options_; }
  [[nodiscard]] TimePoint now() const;
  [[nodiscard]] Seconds frame_duration() const { return frame_duration_; }

  /// How long a loop with nothing else to do can sleep.
  [[nodiscard]] Duration time_to_next_step(TimePoint now) const;

  /// A paused loop runs no frames, so it neither receives nor sends. It still draws, and connections stay open.
  void pause() { paused_ = true; }
  void resume() { paused_ = false; }
  [[nodiscard]] bool paused() const { return paused_; }

  /// Game time passes this many times as fast as the clock. Fixed frames keep their dt and come more or less often.
  void set_time_scale(double scale);
  [[nodiscard]] double time_scale() const { return time_scale_; }

 private:
  friend class Scene;
  friend detail::LoopAccess;

  using Milliseconds = std::chrono::duration<double, std::milli>;

  struct Step {
    int frames{};
    Seconds dt{};
    /// The interpolation factor between the states before and after the latest frame, from 0 to 1.
    double alpha{};
    /// Scaled time since the step before.
    Seconds elapsed{};
  };

  /// The first step runs one frame.
  Step advance(TimePoint now);
  /// Returns the dt for Scene::begin_frame().
  Seconds measure_engine_frame();
  [[nodiscard]] Milliseconds lag() const { return scaled_now_ - (game_time_ + given_up_); }

  LoopOptions options_;
  Milliseconds frame_duration_;
  std::optional<TimePoint> last_step_;
  std::optional<TimePoint> last_engine_frame_;
  Milliseconds scaled_now_{};
  Milliseconds game_time_{};
  Milliseconds given_up_{};
  double time_scale_ = 1;
  std::uint64_t interruptions_ = 0;
  bool paused_ = false;
  bool is_frame_forced_ = false;
};

}  // namespace mayfly
