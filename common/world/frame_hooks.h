#pragma once

#include <cstdint>

#include "mayfly/frame/scene.h"

namespace mayfly::detail {

/// Decides when frames run, in place of the loop.
class FramePacer {
 public:
  virtual ~FramePacer() = default;
  /// Called once per step, with the loop's scaled time.
  virtual void advance_time(Seconds elapsed) = 0;
  [[nodiscard]] virtual bool is_frame_due() = 0;
  [[nodiscard]] virtual double alpha() const = 0;
};

/// What a Client or a Room does before and after the systems of each frame.
class FrameHooks {
 public:
  virtual ~FrameHooks() = default;

  /// Called in a step that runs no frame.
  virtual void keep_alive() = 0;
  /// A replay overwrites `frame.dt` with the recorded one.
  virtual void receive(Frame& frame) = 0;
  virtual void send() = 0;
  /// Called before send() if game code threw during the frame.
  virtual void note_throw() {}
  /// Null unless a capture drives the peer.
  [[nodiscard]] virtual FramePacer* pacer() = 0;
};

struct SceneAccess {
  /// `hooks` must outlive the scene.
  static Scene make(LoopOptions options, FrameHooks& hooks) { return {std::move(options), &hooks}; }
};

struct LoopAccess {
  /// Makes the next step run a frame, unless the loop is paused.
  static void force_frame(Loop& loop) { loop.is_frame_forced_ = true; }
  /// Increases whenever game time stops while the clock runs: during a pause, and when the loop skips time.
  static std::uint64_t interruptions(const Loop& loop) { return loop.interruptions_; }
};

}  // namespace mayfly::detail
