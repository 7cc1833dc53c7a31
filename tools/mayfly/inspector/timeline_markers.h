#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "capture/playback.h"
#include "item.h"
#include "json/json.h"

namespace mayfly::tool {

/// The ticks that the timeline marks.
class TimelineMarkers {
 public:
  /// It ignores the usual kinds of item.
  void add(const Item& item, std::uint64_t tick);

  /// For each lane, the first tick and the count in each of that many parts of the range which has any.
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
