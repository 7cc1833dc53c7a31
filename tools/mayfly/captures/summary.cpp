#include "captures/summary.h"

#include "capture/recorded_client.h"
#include "capture/recorded_server.h"
#include "capture/records.h"

namespace mayfly::tool {
namespace {

class Tally {
 public:
  explicit Tally(detail::Playback& playback) : playback_(playback) {
    capture::Keyframe start;
    playback.state().save(start);
    for (const capture::Joined& joined : start.connections()) client(joined.client()).address = joined.address();
  }

  void add(const capture::Record& record) {
    if (record.has_server_tick()) add(record.server_tick());
    if (record.has_joined()) add(record.joined());
    if (record.has_left()) add(record.left());
    if (record.has_sent()) {
      client(0).traffic.bytes_sent += record.sent().size();
      add_frame(record.sent(), &Traffic::bytes_sent);
    }
    if (record.has_received()) {
      client(0).traffic.bytes_received += record.received().tick().size();
      const wire::Tick& tick = playback_.state().scenery()->tick();
      for (const auto& changes : tick.components())
        component(changes.component()).bytes_received += changes.ByteSizeLong();
      for (const wire::Event& event : tick.events())
        component(event.component()).bytes_received += event.ByteSizeLong();
    }
  }

  Summary summary;

 private:
  void add(const capture::ServerTick& tick) {
    for (const capture::Joined& joined : tick.joined()) add(joined);
    for (const capture::Left& left : tick.left()) add(left);
    for (const capture::ClientTick& news : tick.clients()) {
      client(news.client()).traffic.bytes_sent += news.bytes_sent();
      client(news.client()).traffic.bytes_received += news.bytes_received();
      for (const std::string& frame : news.frames()) add_frame(frame, &Traffic::bytes_received);
    }
    const auto& pairs = tick.component_bytes();
    for (int index = 0; index + 1 < pairs.size(); index += 2) {
      component(static_cast<std::uint32_t>(pairs[index])).bytes_sent += pairs[index + 1];
    }
  }

  void add(const capture::Joined& joined) { client(joined.client()).address = joined.address(); }

  void add(const capture::Left& left) {
    // A client that never got in has no number.
    if (left.client() != 0) client(left.client()).end = static_cast<DisconnectReason>(left.reason());
  }

  void add_frame(const std::string& bytes, std::uint64_t Traffic::* way) {
    if (!detail::parse(bytes, frame_)) playback_.file().refuse("a client's frame is malformed");
    for (const wire::Write& write : frame_.writes()) component(write.component()).*way += write.ByteSizeLong();
    for (const wire::Emission& emission : frame_.emissions())
      component(emission.event().component()).*way += emission.ByteSizeLong();
  }

  Summary::Client& client(std::uint64_t servers_number) {
    return summary.clients[playback_.header().is_clients() ? playback_.moment().connection() : servers_number];
  }

  /// A newer client may have sent events of a component that the server lacked.
  Traffic& component(std::uint32_t id) {
    const detail::ComponentType* type = playback_.state().scenery()->replica().model().find_component(id);
    return summary.components[type != nullptr ? type->name : "(unknown)"];
  }

  detail::Playback& playback_;
  wire::PeerFrame frame_;
};

}  // namespace

Summary summarize(detail::Playback& playback) {
  Tally tally(playback);
  while (const capture::Record* record = playback.next()) tally.add(*record);
  return std::move(tally.summary);
}

}  // namespace mayfly::tool
