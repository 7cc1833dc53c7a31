#pragma once

#include <spdlog/fwd.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "matchmaking/matchmaker.h"
#include "mayfly/cluster.pb.h"
#include "message_bus.h"

namespace mayfly::detail {

/// This host's side of the protocol of cluster.proto. It is handed messages and the time, on the matchmaker's thread.
class ClusterMember final : public Cluster {
 public:
  struct Identity {
    /// The same for all hosts of one store, so that several games can share a broker.
    std::uint64_t fleet;
    std::uint64_t host;
    std::string public_url;
  };

  /// The subjects that the bus must deliver.
  static std::vector<std::string> subjects_of(const Identity& identity);

  /// The arguments must outlive it.
  ClusterMember(Identity identity, MessageBus& bus, Matchmaker& matchmaker, const Clock& clock, spdlog::logger& logger);
  ClusterMember(const ClusterMember&) = delete;
  ClusterMember& operator=(const ClusterMember&) = delete;
  /// Tells the other hosts that this one is leaving.
  ~ClusterMember() override;

  void receive(const std::string& bytes);
  /// Announces changes, and forgets the hosts that have gone silent. Call it at least ten times a second.
  void update();

  [[nodiscard]] State state() const override { return state_; }
  [[nodiscard]] std::map<std::uint64_t, RemoteHost>& hosts() override { return hosts_; }
  void forward(std::uint64_t host, const Inquiry& inquiry, OnAnswer on_answer) override;

 private:
  struct Contact {
    TimePoint heard_at{};
    /// Of the last update that was applied. 0 until all of the host's rooms have been sent.
    std::uint64_t sequence = 0;
  };
  struct Forwarded {
    std::uint64_t host;
    TimePoint sent_at;
    OnAnswer on_answer;
  };

  /// `host` 0 is every host.
  void send(std::uint64_t host, cluster::Message message);
  void ask_for_all_rooms(std::uint64_t host);
  void announce(bool is_first);
  void follow_connection();
  void forget(std::uint64_t host);
  /// Answers the forwarded inquiries that pass `test` with Unavailable.
  void fail_forwarded(const std::function<bool(const Forwarded&)>& test);

  void handle(std::uint64_t host, const cluster::HostUpdate& update);
  void handle(std::uint64_t host, const cluster::Inquiry& message);
  void handle(const cluster::Answer& message);

  Identity identity_;
  MessageBus& bus_;
  Matchmaker& matchmaker_;
  const Clock& clock_;
  spdlog::logger& logger_;

  State state_ = State::Unreachable;
  bool has_been_connected_ = false;
  TimePoint synchronized_at_{};
  TimePoint updated_at_{};
  std::map<std::uint64_t, RemoteHost> hosts_;
  std::map<std::uint64_t, Contact> contacts_;

  std::uint64_t sequence_ = 0;
  TimePoint next_heartbeat_{};
  bool was_draining_ = false;
  bool must_send_all_rooms_ = false;
  TimePoint may_send_all_rooms_at_{};

  /// By id.
  std::map<std::uint64_t, Forwarded> forwarded_;
  std::uint64_t last_inquiry_ = 0;
};

}  // namespace mayfly::detail
