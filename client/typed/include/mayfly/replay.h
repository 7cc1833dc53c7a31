#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mayfly/core/time.h"

namespace mayfly {

/// A marker added by Capture::mark().
struct Mark {
  std::uint64_t tick{};
  Seconds time{};
  std::string text{};
};

/// The controls of a client that is playing a capture. Times count from the start of the capture.
///
/// A seek happens in the client's next frame, which runs even while paused and has a dt of 0. That frame reports the
/// difference between the two states as additions, removals, updates and authority changes. Events and commands in
/// between are skipped.
class Replay {
 public:
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  virtual ~Replay() = default;

  /// A paused replay runs no frames, and still draws.
  virtual void pause() = 0;
  virtual void resume() = 0;
  [[nodiscard]] virtual bool paused() const = 0;
  /// Pauses, and plays this many recorded frames. A negative number seeks that many back.
  virtual void step(std::int64_t frames) = 0;
  /// 1 is the recorded speed, and 0 is not allowed. Frames keep their dt. A negative speed rewinds, by seeking.
  virtual void set_speed(double speed) = 0;
  [[nodiscard]] virtual double speed() const = 0;

  /// Seeks are clamped to the capture. If a client's capture has the tick in several connections, the current one wins.
  virtual void seek(std::uint64_t tick) = 0;
  /// Time 0 is before the first frame, so that all of the capture plays again.
  virtual void seek(Seconds time) = 0;

  /// By default the end of the capture ends the connection, with ReplayEnded.
  virtual void set_pause_at_end(bool pause) = 0;
  /// Ends the connection with ReplayEnded in the next frame.
  virtual void close() = 0;

  [[nodiscard]] virtual Seconds time() const = 0;
  [[nodiscard]] virtual Seconds duration() const = 0;
  /// The range of ticks for seek() in the current connection. Client::server_tick() is the current position.
  [[nodiscard]] virtual std::uint64_t first_tick() const = 0;
  [[nodiscard]] virtual std::uint64_t last_tick() const = 0;
  [[nodiscard]] virtual std::vector<Mark> marks() const = 0;

 protected:
  Replay() = default;
};

}  // namespace mayfly
