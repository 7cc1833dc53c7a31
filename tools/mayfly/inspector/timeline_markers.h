#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "capture/playback.h"
#include "item.h"
#include "json/json.h"

namespace mayfly::tool {

/// The ticks that are marked on the timeline.
class TimelineMarkers {
 public:
  /// Ignores items that have no lane.
  void add(const Item& item, std::uint64_t tick);

  /// Splits `range` into `parts` buckets. For each lane, lists the first tick and the count of each non-empty bucket.
  [[nodiscard]] detail::Json describe(detail::TickRange range, std::uint64_t parts) const;

 private:
  struct Marker {
    std::uint64_t tick;
    std::uint64_t count;
  };

  static constexpr std::array lane_names{"connections", "failures", "authority", "marks"};
  std::array<std::vector<Marker>, lane_names.size()> lanes_;
};

}  // namespace mayfly::tool
