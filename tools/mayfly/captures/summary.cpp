#include "summary.h"

#include "capture/recorded_client.h"
#include "capture/recorded_server.h"
#include "traffic.h"

namespace mayfly::tool {
namespace {

class Summarizer {
 public:
  explicit Summarizer(detail::Playback& playback) : playback_(playback) {
    capture::Keyframe start;
    playback.state().save(start);
    for (const capture::Joined& joined : start.connections()) client(joined.client()).address = joined.address();
  }

  void add(const capture::Record& record) {
    for (const capture::Joined& joined : record.server_tick().joined()) add(joined);
    for (const capture::Left& left : record.server_tick().left()) add(left);
    if (record.has_joined()) add(record.joined());
    if (record.has_left()) add(record.left());
    const detail::ClientReplica* replica = playback_.state().replica();
    if (replica != nullptr && !count_traffic(record, replica->message(), counters_))
      playback_.file().refuse("a client's frame is malformed");
  }

  Summary summary;

 private:
  void add(const capture::Joined& joined) { client(joined.client()).address = joined.address(); }

  void add(const capture::Left& left) {
    // A client that was never accepted has no number.
    if (left.client() != 0) client(left.client()).end = static_cast<DisconnectReason>(left.reason());
  }

  Summary::Client& client(std::uint64_t servers_number) {
    return summary.clients[playback_.header().is_clients() ? playback_.moment().connection() : servers_number];
  }

  /// A newer client may have sent events of a component that the server lacked.
  Traffic& component(std::uint32_t id) {
    const detail::ComponentType* type = playback_.state().replica()->rows().model().find_component(id);
    return summary.components[type != nullptr ? type->name : "(unknown)"];
  }

  detail::Playback& playback_;
  TrafficCounters counters_{[this](std::uint64_t number, Traffic traffic) { client(number).traffic += traffic; },
                            [this](std::uint32_t id, Traffic traffic) { component(id) += traffic; }};
};

}  // namespace

Summary summarize(detail::Playback& playback) {
  Summarizer summarizer(playback);
  while (const capture::Record* record = playback.next()) summarizer.add(*record);
  return std::move(summarizer.summary);
}

}  // namespace mayfly::tool
