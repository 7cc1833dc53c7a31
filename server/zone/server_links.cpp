#include "server_links.h"

#include <algorithm>

#include "protocol/parse_message.h"

namespace mayfly::detail {

std::string ServerLinks::subject_of(std::uint64_t fleet, std::uint64_t host) {
  return "mayfly." + std::to_string(fleet) + ".server." + std::to_string(host);
}

ServerLink& ServerLinks::add(const Member& member) {
  const Duration resend_after = std::max<Duration>(3 * timeline_.tick_duration(), std::chrono::milliseconds{100});
  return links_.emplace(member.id, ServerLink{member, ReliableChannel(resend_after), clock_.now()}).first->second;
}

ServerLink* ServerLinks::find(ServerId server) {
  const auto found = links_.find(server);
  return found != links_.end() ? &found->second : nullptr;
}

bool ServerLinks::is_silent(ServerId server, Duration time) const {
  const auto found = links_.find(server);
  return found == links_.end() || clock_.now() - found->second.heard_at > time + timeline_.tick_duration();
}

void ServerLinks::receive(const std::string& bytes,
                          const std::function<void(ServerLink&, const zone::Batch&)>& on_batch) {
  zone::Packet packet;
  ServerLink* link = packet.ParseFromString(bytes) ? find(packet.sender()) : nullptr;
  if (link == nullptr || link->member.epoch != packet.epoch()) return;
  traffic_.bytes_received += bytes.size();
  link->heard_at = clock_.now();
  link->channel.receive(packet, link->heard_at);
  while (const std::optional<std::string_view> message = link->channel.next_message()) {
    zone::Batch batch;
    if (!parse_message(*message, batch)) continue;
    for (zone::Work& work : *batch.mutable_work()) link->work.push_back({batch.tick(), std::move(work)});
    if (batch.has_frame()) {
      link->frames.push_back({batch.tick(), std::move(*batch.mutable_frame())});
      link->lateness = link->heard_at - timeline_.time_of(batch.tick());
    }
    on_batch(*link, batch);
  }
}

void ServerLinks::flush(std::uint64_t tick, bool ends_tick) {
  const TimePoint now = clock_.now();
  for (auto& [server, link] : links_) {
    if (link.outbox.has_frame() || link.outbox.ByteSizeLong() != 0) {
      link.outbox.set_tick(tick);
      link.channel.send(std::exchange(link.outbox, {}).SerializeAsString());
    }
    link.channel.flush(now, ends_tick, [this, host = link.member.host](zone::Packet& packet) {
      packet.set_sender(self_.id);
      packet.set_epoch(self_.epoch);
      const std::string bytes = packet.SerializeAsString();
      traffic_.bytes_sent += bytes.size();
      bus_.publish(subject_of(fleet_, host), bytes);
    });
  }
}

}  // namespace mayfly::detail
