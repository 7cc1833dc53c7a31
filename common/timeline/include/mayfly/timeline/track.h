#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>
#include "mayfly/timeline/row_blender.h"

namespace mayfly::detail {

/// Decides when to show each change of one value.
///
/// A rate cap, a bandwidth budget or a writer's jitter leaves gaps between the updates of a steadily moving value.
/// Interpolating across a gap needs the update that ends it, so such a value is shown later than others, by about the
/// length of its gaps. A gap much longer than usual is taken to mean that the value was at rest.
class ChangeTiming {
 public:
  /// In ticks.
  struct Span {
    double start;
    double end;
  };

  explicit ChangeTiming(std::uint64_t tick) : tick_(tick), shown_at_(static_cast<double>(tick)) {}

  /// The tick of the latest change.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  /// Returns the interval over which to interpolate to a change in a later tick.
  Span place(std::uint64_t tick);
  /// Returns when to show a change that has nothing to interpolate. Such a change does not affect the gap estimate.
  double place_without_motion(std::uint64_t tick);

 private:
  std::uint64_t tick_;
  double shown_at_;
  double lag_ = 0;
  std::array<double, 2> gaps_{1, 1};
};

/// A value's displayed history. It depends only on the changes and their ticks, so a server can keep one to reproduce
/// what its clients drew.
class Track {
 public:
  /// Its rows are exact, as in RowBlender.
  Track(std::uint64_t tick, RowView value);

  [[nodiscard]] RowView latest() const { return value_of(samples_.size() - 1); }
  [[nodiscard]] std::uint64_t latest_tick() const { return timing_.tick(); }
  /// From this tick on, the value is latest().
  [[nodiscard]] double end() const { return samples_.back().at; }

  void add(std::uint64_t tick, RowView value, const RowBlender& blender, const RowTeleports& teleports);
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

  ChangeTiming timing_;
  std::size_t column_count_;
  std::size_t blob_count_;
  std::vector<Sample> samples_;
  // The samples' values, stored contiguously so that a steady-state track allocates nothing.
  std::vector<std::int64_t> columns_;
  std::vector<std::string> blobs_;
};

}  // namespace mayfly::detail
