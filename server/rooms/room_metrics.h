#pragma once

#include <map>
#include <span>
#include <string>

#include "hosting/metrics.h"
#include "matchmaking/matchmaker.h"

namespace mayfly::detail {

/// The metrics that only a room host has.
class RoomMetrics {
 public:
  RoomMetrics(MetricRegistry& registry, std::span<const RoomType> types)
      : registry_(registry),
        starts_(registry.counters("rooms_started_total", "Rooms whose set-up has succeeded.")),
        ends_(registry.counters("rooms_ended_total", "Rooms that have ended.")) {
    for (const RoomType& type : types) {
      const prometheus::Labels labels{{"room_type", type.name}};
      gauges_[&type] = {&registry.gauges("rooms", "Rooms that are running.").Add(labels),
                        &registry.gauges("seats_taken", "Seats that are claimed or reserved.").Add(labels)};
      starts_.Add(labels);
    }
  }

  void count_start(const std::string& type) { starts_.Add({{"room_type", type}}).Increment(); }
  void count_end(const std::string& type, const std::string& cause) {
    ends_.Add({{"room_type", type}, {"cause", cause}}).Increment();
  }

  void update(RoomTable& rooms, const Traffic& traffic) {
    registry_.note_traffic(traffic);
    if (std::exchange(revision_, rooms.revision()) == rooms.revision()) return;
    std::map<const RoomType*, std::pair<double, double>> counts;
    for (const auto& [name, room] : rooms.rooms()) {
      ++counts[room.type].first;
      counts[room.type].second += room.info.taken;
    }
    for (const auto& [type, gauges] : gauges_) {
      gauges.rooms->Set(counts[type].first);
      gauges.seats->Set(counts[type].second);
    }
  }

 private:
  struct Gauges {
    prometheus::Gauge* rooms;
    prometheus::Gauge* seats;
  };

  MetricRegistry& registry_;
  MetricRegistry::Counters& starts_;
  MetricRegistry::Counters& ends_;
  std::map<const RoomType*, Gauges> gauges_;
  std::uint64_t revision_ = 0;
};

}  // namespace mayfly::detail
