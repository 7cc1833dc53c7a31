#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mayfly/core/time.h"

namespace mayfly {

/// What Capture::mark() left.
struct Mark {
  std::uint64_t tick{};
  Seconds time{};
  std::string text{};
};

/// The controls of a client that is playing a capture. Times count from the start of the capture.
///
/// A seek happens in the client's next frame, which runs even while paused and has a dt of 0. It shows the way from one
/// state to the other as additions, removals, updates and changes of authority, and skips the events and commands.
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
  /// 1 is as recorded, and it cannot be 0. Frames keep their dt. A negative speed rewinds, by seeking.
  virtual void set_speed(double speed) = 0;
  [[nodiscard]] virtual double speed() const = 0;

  /// These stop at either end. If a client's capture has the tick in several connections, the present one comes first.
  virtual void seek(std::uint64_t tick) = 0;
  /// Time 0 is before the first frame, so that all of the capture plays again.
  virtual void seek(Seconds time) = 0;

  /// By default the end of the capture ends the connection, with ReplayEnded.
  virtual void set_pause_at_end(bool pause) = 0;
  /// Ends it in the same way, in the next frame.
  virtual void close() = 0;

  [[nodiscard]] virtual Seconds time() const = 0;
  [[nodiscard]] virtual Seconds duration() const = 0;
  /// The ticks that can be sought in the present connection. Client::server_tick() says which it is at.
  [[nodiscard]] virtual std::uint64_t first_tick() const = 0;
  [[nodiscard]] virtual std::uint64_t last_tick() const = 0;
  [[nodiscard]] virtual std::vector<Mark> marks() const = 0;

 protected:
  Replay() = default;
};

}  // namespace mayfly
