#include "timeline_markers.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "mayfly/core/command_status.h"

namespace mayfly::tool {
namespace {

std::optional<std::size_t> lane_of(const Item& item) {
  using enum Item::Kind;
  if (item.kind == Connected || item.kind == Disconnected) return 0;
  if (item.kind == CommandResponses && item.code != static_cast<std::uint32_t>(CommandStatus::Success)) return 1;
  if (item.kind == AuthorityChanges) return 2;
  if (item.kind == Mark) return 3;
  return std::nullopt;
}

}  // namespace

using detail::Json;

void TimelineMarkers::add(const Item& item, std::uint64_t tick) {
  const std::optional<std::size_t> index = lane_of(item);
  if (!index) return;
  std::vector<Marker>& lane = lanes_.at(*index);
  if (lane.empty() || lane.back().tick < tick) lane.push_back({tick, 0});
  ++lane.back().count;
}

Json TimelineMarkers::describe(detail::TickRange range, std::uint64_t parts) const {
  const std::uint64_t width = range.part_width(parts);
  Json lanes = Json::object();
  for (std::size_t index = 0; index < lanes_.size(); ++index) {
    const std::vector<Marker>& lane = lanes_.at(index);
    Json list = Json::array();
    auto next = std::ranges::lower_bound(lane, range.first, {}, &Marker::tick);
    while (next != lane.end() && next->tick <= range.last) {
      const std::uint64_t tick = next->tick;
      std::uint64_t count = 0;
      for (; next != lane.end() && next->tick <= range.last && next->tick - tick < width; ++next) count += next->count;
      list.push_back({{"tick", tick}, {"count", count}});
    }
    lanes[lane_names.at(index)] = std::move(list);
  }
  return lanes;
}

}  // namespace mayfly::tool
