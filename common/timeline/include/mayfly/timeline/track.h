#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mayfly/timeline/row_blender.h"
#include "mayfly/timeline/update_timing.h"

namespace mayfly::detail {

/// A value's displayed history. It depends only on the updates, their ticks and their timing, so a server can build one
/// to reproduce what a client drew.
///
/// A value that is updated in every tick is shown at its ticks. Interpolating across a longer interval needs the update
/// that ends it, so such a value is shown later, by a *lag* of that interval less one tick.
class Track {
 public:
  /// Its rows are exact, as in RowBlender.
  Track(std::uint64_t tick, RowView value);

  [[nodiscard]] RowView latest() const { return value_of(samples_.size() - 1); }
  [[nodiscard]] std::uint64_t latest_tick() const { return tick_; }
  /// From this tick on, the value is latest().
  [[nodiscard]] double end() const { return samples_.back().at; }
  [[nodiscard]] double lag() const { return lag_; }
  /// Whether a teleport is shown after this tick.
  [[nodiscard]] bool teleports_after(double tick) const { return teleported_at_ > tick; }

  void add(std::uint64_t tick, RowView value, const UpdateTiming& timing, const RowBlender& blender,
           const RowTeleports& teleports);
  /// Gives a new track an earlier value, from which it moves to its first.
  void precede(double tick, RowView value);
  /// Extrapolates for up to `overrun` ticks past end().
  void sample(double tick, double overrun, const RowBlender& blender, Row& result) const;
  void forget_before(double tick);

 private:
  struct Sample {
    double at;
    /// Do not interpolate from the previous sample.
    bool snaps;
  };

  [[nodiscard]] RowView value_of(std::size_t sample) const {
    return {std::span(columns_).subspan(sample * column_count_, column_count_),
            std::span(blobs_).subspan(sample * blob_count_, blob_count_)};
  }
  /// Adds a sample with the latest value.
  void extend(Sample sample);
  void set_latest(RowView value);

  std::uint64_t tick_;
  double lag_ = 0;
  /// The distance in one tick of the latest update. 0 if it teleported or had no motion.
  double step_ = 0;
  double teleported_at_ = 0;
  std::size_t column_count_;
  std::size_t blob_count_;
  std::vector<Sample> samples_;
  // The samples' values, stored contiguously so that a steady-state track allocates nothing.
  std::vector<std::int64_t> columns_;
  std::vector<std::string> blobs_;
};

}  // namespace mayfly::detail
