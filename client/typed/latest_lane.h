#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "mayfly/wire.pb.h"
#include "protocol/replica.h"

namespace mayfly::detail {

/// Keeps the rows of the latest-wins lane in order, whichever way their values come. What it lets through is ordinary
/// ticks, so captures and replays need know nothing of it.
class LatestLane {
 public:
  explicit LatestLane(Replica& replica);

  /// Takes out of a tick of the stream the values that datagrams have overtaken. It returns whether there were any.
  bool remove_overtaken(wire::Tick& tick);
  /// Call it once any tick has been applied.
  void note(const wire::Tick& tick);
  /// Makes a tick of the rows that are news, and that wait for no tick after `stream_tick`. False means that the
  /// datagram is malformed.
  [[nodiscard]] bool open(std::string_view datagram, std::uint64_t stream_tick, wire::Tick& tick);

 private:
  [[nodiscard]] const ComponentType* lane_type_of(const wire::ComponentChanges& changes) const;
  [[nodiscard]] std::uint64_t tick_of(RowRef row) const;
  bool remove_overtaken(const ComponentType& type, std::uint64_t tick, wire::Rows& rows);

  Replica& replica_;
  /// That of each row's value, by table and place. It is empty if the schema has nothing on the lane.
  std::vector<std::vector<std::uint64_t>> ticks_;
  std::uint64_t newest_datagram_ = 0;
};

}  // namespace mayfly::detail
