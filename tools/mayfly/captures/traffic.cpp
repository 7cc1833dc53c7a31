#include "traffic.h"

#include "capture/records.h"

namespace mayfly::tool {
namespace {

Traffic traffic_of(std::uint64_t Traffic::* way, std::uint64_t bytes) {
  Traffic traffic;
  traffic.*way = bytes;
  return traffic;
}

bool count_frame(const std::string& bytes, std::uint64_t Traffic::* way, const TrafficCounters& count) {
  wire::PeerFrame frame;
  if (!detail::parse(bytes, frame)) return false;
  for (const wire::Write& write : frame.writes())
    count.component(write.component(), traffic_of(way, write.ByteSizeLong()));
  for (const wire::Emission& emission : frame.emissions())
    count.component(emission.event().component(), traffic_of(way, emission.ByteSizeLong()));
  return true;
}

}  // namespace

bool count_traffic(const capture::Record& record, const wire::Tick& received, const TrafficCounters& count) {
  for (const capture::ClientTick& news : record.server_tick().clients()) {
    count.client(news.client(), {.bytes_sent = news.bytes_sent(), .bytes_received = news.bytes_received()});
    for (const std::string& frame : news.frames()) {
      if (!count_frame(frame, &Traffic::bytes_received, count)) return false;
    }
  }
  const auto& pairs = record.server_tick().component_bytes();
  for (int index = 0; index + 1 < pairs.size(); index += 2)
    count.component(static_cast<std::uint32_t>(pairs[index]), {.bytes_sent = pairs[index + 1]});

  if (record.has_received()) {
    count.client(0, {.bytes_received = record.received().tick().size()});
    for (const auto& changes : received.components())
      count.component(changes.component(), {.bytes_received = changes.ByteSizeLong()});
    for (const wire::Event& event : received.events())
      count.component(event.component(), {.bytes_received = event.ByteSizeLong()});
  }
  if (!record.has_sent()) return true;
  count.client(0, {.bytes_sent = record.sent().size()});
  return count_frame(record.sent(), &Traffic::bytes_sent, count);
}

}  // namespace mayfly::tool
