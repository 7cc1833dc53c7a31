#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster_member.h"
#include "listener/listener.h"
#include "mayfly/hosting_options.h"
#include "room_acceptor.h"
#include "room_metrics.h"
#include "room_runner.h"

namespace mayfly::detail {

/// The thread of a room host. It polls the network, runs the matchmaker and hands rooms to the scheduler.
///
/// It runs no game code but the authenticator, so it goes on when a room hangs.
class RoomHostCore final : private Matchmaker::Launcher, private RoomObserver {
 public:
  /// With a `virtual_clock`, it has no threads for rooms, and waits for each answer of the store.
  RoomHostCore(const Schema& schema, std::vector<RoomType> types, HostingOptions options,
               std::unique_ptr<Network> network, std::shared_ptr<const Clock> virtual_clock = nullptr);
  RoomHostCore(const RoomHostCore&) = delete;
  RoomHostCore& operator=(const RoomHostCore&) = delete;
  ~RoomHostCore() override;

  /// Call it before listen().
  void set_metrics(std::shared_ptr<MetricRegistry> registry);
  Result<> listen();
  [[nodiscard]] const std::string& url() const { return url_; }
  /// `on_turn` is called at least ten times a second.
  Result<> run(const std::function<void()>& on_turn = {});
  /// Does all that is due, without waiting. Returns when it next has work.
  TimePoint turn();

  // These two are thread-safe.
  void drain();
  void stop();

  Result<> reload_keys();
  [[nodiscard]] Network& network() { return *network_; }
  [[nodiscard]] bool is_draining() const { return matchmaker_.is_draining(); }
  [[nodiscard]] RoomTable& rooms() { return matchmaker_.rooms(); }
  /// For virtual time. Null unless the room is running.
  [[nodiscard]] Server* server_of(const std::string& room);

 private:
  void start(const LocalRoom& room, std::optional<std::set<std::string>> known_rooms) override;
  void close(const LocalRoom& room) override;
  [[nodiscard]] bool is_store_reachable() const override { return !context_->store || context_->store->is_reachable(); }

  void room_opened(std::uint64_t room) override;
  void room_changed(std::uint64_t room, const RoomInfo& info) override;
  void room_closing(std::uint64_t room) override { matchmaker_.note_closing(room); }
  void room_ended(std::uint64_t room, const Disconnected& why, const Result<>& saved) override;
  void room_woken(std::uint64_t room) override;

  Result<> read_seeds();
  Result<> join_cluster();
  void launch(std::uint64_t room, Result<RoomStart> start);
  void wait_until(TimePoint due);
  void give_up_hung_rooms();
  void remove(std::uint64_t room, const Disconnected& why);
  void begin_draining();
  void begin_stopping();
  [[nodiscard]] bool has_stopped() { return is_stopping_ && rooms().rooms().empty(); }

  HostingOptions options_;
  spdlog::logger& logger_;
  std::unique_ptr<Network> network_;
  std::shared_ptr<RoomContext> context_;
  Mailbox& mailbox_ = *context_->mailbox;
  /// By the type's name.
  std::map<std::string, std::shared_ptr<const WorldSeed>> seeds_;
  std::optional<Metrics> metrics_;
  std::optional<RoomMetrics> room_metrics_;

  Matchmaker matchmaker_;
  RoomAcceptor acceptor_;
  Listener listener_;
  std::string url_;
  bool is_listening_ = false;
  std::unique_ptr<MessageBus> bus_;
  std::optional<ClusterMember> cluster_;
  Registration save_signal_;

  /// By the room's id.
  std::map<std::uint64_t, std::shared_ptr<RoomRunner>> runners_;
  std::set<std::string> hung_names_;
  RoomScheduler scheduler_;
  TimePoint dispatched_at_{};
  TimePoint next_check_{};

  std::optional<TimePoint> stop_at_;
  bool is_stopping_ = false;
  Result<> outcome_;
};

}  // namespace mayfly::detail
