#pragma once

#include <cstdint>
#include <optional>

#include "mayfly/server_clock.h"
#include "mayfly/timeline/track.h"

namespace mayfly::detail {

/// Works out what to draw for one component, on exact rows. A remote value is shown at ServerClock::view_tick(). A
/// local one, which this client writes or predicts, is blended between its last two frames.
///
/// In each frame: receive() for each update, set_local() or set_remote() for each entity, and then
/// draw().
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
    bool snaps = false;
    ErrorSmoother error;

    /// The last value that was drawn, before smoothing, if it was local or past the end of the track.
    Row guess;
    /// The view tick and the end of the track, then.
    double guessed_at = 0;
    double guessed_from = 0;
    bool has_guess = false;

    /// After take_over(): how far the predicted entity was ahead, and the part of the track's movement that makes that
    /// up.
    double lead_distance = 0;
    double lead_share = 0;
    /// The rest of that lead, in ticks.
    double lead = 0;
    /// The view tick at which the lead was last measured.
    double lead_view = 0;
  };

  Interpolator(const ServerClock& clock, RowBlender blender, Options options)
      : clock_(clock), blender_(std::move(blender)), options_(std::move(options)) {}

  [[nodiscard]] const RowBlender& blender() const { return blender_; }
  [[nodiscard]] const RowTeleports& teleports() const { return options_.teleports; }

  void receive(State& state, std::uint64_t tick, RowView value, const UpdateTiming& timing);
  /// Switches a predicted entity's local value to the server's first. `frame` is the length of the latest frame.
  void take_over(State& state, std::uint64_t tick, RowView value, Seconds frame);

  /// `has_teleported` is unset if the change should be judged by its size.
  void set_local(State& state, RowView value, std::optional<bool> has_teleported);
  /// Switches a local value to remote. `value` is the server's, as of `tick`.
  void set_remote(State& state, std::uint64_t tick, RowView value) const;

  /// `dt` is the time since the last call. The result is valid until the next call of any function here.
  RowView draw(State& state, Seconds dt, double alpha);

 private:
  [[nodiscard]] bool may_be_moving(const State& state) const;
  void sample(const State& state, double view_tick, Row& result) const;
  void keep_place_after_stall(State& state, Seconds dt);
  void shorten_lead(State& state, Seconds dt) const;

  const ServerClock& clock_;
  RowBlender blender_;
  Options options_;
  Row result_;
};

}  // namespace mayfly::detail
