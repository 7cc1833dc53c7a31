#pragma once

#include <cstdint>
#include <span>

#include "mayfly/server_clock.h"
#include "mayfly/timeline/track.h"

namespace mayfly::detail {

/// Works out what to draw for one component, on exact rows. A remote value is shown at ServerClock::view_tick(). A
/// local one, which this client writes or predicts, is blended between its last two frames.
///
/// In each frame: receive() for each entity, end_receiving(), set_local() or set_remote() for each, and then draw().
class Interpolator {
 public:
  /// As in InterpolationOptions.
  struct Options {
    RowTeleports teleports{};
    Seconds max_extrapolation{};
    Seconds smoothing{};
  };

  /// The caller keeps one for each entity.
  struct State {
    State(std::uint64_t tick, RowView value, bool is_local);

    Track track;
    bool is_local;
    // A local value at each end of the latest frame.
    Row before;
    Row after;
    ErrorSmoother error;
  };

  /// A whole value, as of a tick.
  struct Update {
    std::uint64_t tick = 0;
    Row value{};
  };

  Interpolator(const ServerClock& clock, RowBlender blender, Options options)
      : clock_(clock), blender_(std::move(blender)), options_(std::move(options)) {}

  /// `updates` are this frame's, and may be empty.
  void receive(State& state, std::span<const Update> updates);
  void end_receiving() { known_tick_ = clock_.newest_tick(); }

  void set_local(State& state, RowView value);
  /// Switches a local value to remote. `value` is the server's, as of `tick`.
  void set_remote(State& state, std::uint64_t tick, RowView value) const;

  /// `dt` is the time since the last call. The result is valid until the next call of any function here.
  RowView draw(State& state, Seconds dt, double alpha);

 private:
  void sample(const State& state, std::uint64_t known_tick, Row& result) const;
  void smooth_jump(State& state, RowView from, RowView to) const;

  const ServerClock& clock_;
  RowBlender blender_;
  Options options_;
  /// The newest tick whose updates every entity has received.
  std::uint64_t known_tick_ = 0;
  Row extrapolated_;
  Row result_;
};

}  // namespace mayfly::detail
