#pragma once

#include <cstdint>

#include "mayfly/frame/scene.h"

namespace mayfly::detail {

/// Decides when frames run, in place of the loop.
class FramePacer {
 public:
  virtual ~FramePacer() = default;
  /// Once in each step, with the loop's scaled time.
  virtual void advance_time(Seconds elapsed) = 0;
  [[nodiscard]] virtual bool is_frame_due() = 0;
  [[nodiscard]] virtual double alpha() const = 0;
};

/// What a Client or a Room does before and after the systems of each frame.
class FrameHooks {
 public:
  virtual ~FrameHooks() = default;

  /// In each step, even one with no frame.
  virtual void keep_alive() = 0;
  /// A recorded frame brings its own dt.
  virtual void receive(Frame& frame) = 0;
  virtual void send() = 0;
  /// Before the send() of a frame that game code has not finished.
  virtual void note_throw() {}
  /// Null unless a capture drives the peer.
  [[nodiscard]] virtual FramePacer* pacer() = 0;
};

struct SceneAccess {
  /// `hooks` must outlive the scene.
  static Scene make(LoopOptions options, FrameHooks& hooks) { return {std::move(options), &hooks}; }
};

struct LoopAccess {
  /// Has the next step run a frame, unless the loop is paused.
  static void force_frame(Loop& loop) { loop.is_frame_forced_ = true; }
  /// Grows whenever game time has stood still while the clock went on: in a pause, and when time is given up.
  static std::uint64_t interruptions(const Loop& loop) { return loop.interruptions_; }
};

}  // namespace mayfly::detail
