#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "cluster/message_bus.h"
#include "mayfly/core/command_status.h"
#include "protocol/journal.h"
#include "reliable_channel.h"
#include "timeline.h"
#include "world_tables.h"

namespace mayfly::detail {

/// This server's exchange with one other.
struct ServerLink {
  /// What the other server sent in or after `tick`.
  template <class Message>
  struct Stamped {
    std::uint64_t tick;
    Message message;
  };

  Member member;
  ReliableChannel channel;
  TimePoint heard_at;

  /// Sent by the next flush.
  zone::Batch outbox{};
  /// Sent at the end of the tick.
  zone::Frame frame{};

  std::deque<Stamped<zone::Work>> work{};
  std::deque<Stamped<zone::Frame>> frames{};
  /// How long after its tick's start the last Frame came.
  Duration lateness{};
  /// The tick of the last Frame that has been applied, and of the next that is known to come.
  std::uint64_t applied_tick = 0;
  std::uint64_t expected_tick = 0;
  /// The version of this server's Wants that the other has met.
  std::uint64_t met_wants = 0;
};

inline zone::Answer& add_answer(ServerLink& link, std::uint64_t id, CommandStatus status, std::string_view payload,
                                Authors authors) {
  zone::Answer& answer = *link.frame.add_answers();
  answer.mutable_response()->set_id(id);
  answer.mutable_response()->set_status(static_cast<std::uint32_t>(status));
  answer.mutable_response()->mutable_payload()->assign(payload);
  answer.set_authors(authors);
  return answer;
}

inline wire::Refusal refusal_of(const wire::Write& write, const std::string& reason) {
  wire::Refusal refusal;
  refusal.set_entity(write.entity());
  refusal.set_component(write.component());
  refusal.set_reason(reason);
  return refusal;
}

/// The links to all other servers that are running.
class ServerLinks {
 public:
  /// Every server sends every other a Frame at least this often.
  static constexpr Duration heartbeat_period = std::chrono::milliseconds{200};

  ServerLinks(MessageBus& bus, std::uint64_t fleet, Member self, const Timeline& timeline, const Clock& clock)
      : bus_(bus), fleet_(fleet), self_(std::move(self)), timeline_(timeline), clock_(clock) {}

  static std::string subject_of(std::uint64_t fleet, std::uint64_t host);

  ServerLink& add(const Member& member);
  void remove(ServerId server) { links_.erase(server); }
  [[nodiscard]] ServerLink* find(ServerId server);
  [[nodiscard]] bool empty() const { return links_.empty(); }
  [[nodiscard]] std::size_t size() const { return links_.size(); }
  [[nodiscard]] auto begin() { return links_.begin(); }
  [[nodiscard]] auto end() { return links_.end(); }

  /// Also true for a server with no link.
  [[nodiscard]] bool is_silent(ServerId server, Duration time = 3 * heartbeat_period) const;

  /// Queues each Batch's work and Frame, and passes it to `on_batch` for the rest. It drops a packet unless its sender
  /// has a link with that epoch.
  void receive(const std::string& bytes, const std::function<void(ServerLink&, const zone::Batch&)>& on_batch);
  void flush(std::uint64_t tick, bool ends_tick);

  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

 private:
  MessageBus& bus_;
  std::uint64_t fleet_;
  Member self_;
  const Timeline& timeline_;
  const Clock& clock_;
  std::map<ServerId, ServerLink> links_;
  Traffic traffic_;
};

}  // namespace mayfly::detail
