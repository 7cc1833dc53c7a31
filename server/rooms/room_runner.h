#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "hosting/metrics.h"
#include "mailbox.h"
#include "mayfly/room_type.h"
#include "room_network.h"
#include "room_scheduler.h"
#include "sessions/acceptor.h"
#include "shared_store/shared_store.h"

namespace mayfly::detail {

// The cause of a failure is logged, and is not revealed to clients.
inline Disconnected room_failed() { return {DisconnectReason::RoomFailed, "the room has failed"}; }
inline Disconnected room_closed() { return {DisconnectReason::ServerShutDown, "the room has closed"}; }

/// What a room tells its host. It is called on the host's thread, with the room's id.
class RoomObserver {
 public:
  virtual ~RoomObserver() = default;

  virtual void room_opened(std::uint64_t room) = 0;
  virtual void room_changed(std::uint64_t room, const RoomInfo& info) = 0;
  virtual void room_closing(std::uint64_t room) = 0;
  /// `saved` is the outcome of its last commit and of its capture.
  virtual void room_ended(std::uint64_t room, const Disconnected& why, const Result<>& saved) = 0;
  virtual void room_woken(std::uint64_t room) = 0;
};

/// What a host's rooms share. A room that has hung keeps it alive.
struct RoomContext {
  Schema schema;
  /// A room's own options start from these.
  ServerOptions options;
  std::vector<RoomType> types{};
  /// Null on real time.
  std::shared_ptr<const Clock> virtual_clock{};
  std::shared_ptr<PollLock> poll_lock = std::make_shared<PollLock>();
  std::shared_ptr<Mailbox> mailbox = std::make_shared<Mailbox>();
  /// Valid only in work that the mailbox runs.
  RoomObserver* observer = nullptr;
  // These two may be null.
  std::shared_ptr<SharedStore> store{};
  std::shared_ptr<MetricRegistry> metrics{};
  /// Of all rooms' clients, roughly.
  std::atomic<std::int64_t> buffered_bytes = 0;
  /// Until then, a last commit that fails is tried again.
  std::atomic<TimePoint> give_up_saving_at = TimePoint::max();
};

/// One room's life in a host: its set-up, its ticks and its last commit.
class RoomRunner final : public RoomScheduler::Task {
 public:
  /// The room starts from `start` if the host has a store, and otherwise from `seed`.
  RoomRunner(std::shared_ptr<RoomContext> context, std::uint64_t id, const RoomType& type, RoomInfo info,
             std::shared_ptr<const WorldSeed> seed, RoomStart start);
  RoomRunner(const RoomRunner&) = delete;
  RoomRunner& operator=(const RoomRunner&) = delete;
  ~RoomRunner() override;

  [[nodiscard]] std::uint64_t id() const { return id_; }
  /// Null before the room's first step, and after its last. Not thread-safe.
  [[nodiscard]] Server* server() const { return server_.get(); }

  /// Call it before the first step, if a room of this name has hung and still has its capture open.
  void avoid_earlier_capture() { avoids_earlier_capture_ = true; }

  // These are for the host's thread, which must wake the room afterwards.
  void hand_over(RoutedConnection connection);
  void close(const Disconnected& why);
  void drain();
  void save_flight_recording();
  /// For a room that has hung or ended: disconnects the clients that it still has, and gives up its lease.
  void abandon(const Disconnected& why, const Clock& clock);

  TimePoint step() override;
  [[nodiscard]] bool is_excused() const override { return lease_ && lease_->is_waiting; }

 private:
  enum class Phase : std::uint8_t { New, Running, Saving, Ended };

  struct Orders {
    std::vector<RoutedConnection> connections;
    std::optional<Disconnected> close;
    bool drains = false;
    bool saves_flight_recording = false;
  };

  template <class Change>
  void order(Change change);
  template <class Call>
  void tell(Call call) const;

  void start();
  void follow_orders();
  TimePoint run();
  void report_changes();
  void fail(const std::string& cause);
  void tear_down();
  TimePoint save();
  std::size_t share_buffers(std::size_t own);

  std::shared_ptr<RoomContext> context_;
  std::uint64_t id_;
  const RoomType& type_;
  /// As the host last heard it.
  RoomInfo info_;
  std::shared_ptr<const WorldSeed> seed_;
  RoomStart start_;
  std::shared_ptr<RoomLease> lease_;
  std::shared_ptr<spdlog::logger> logger_;

  std::mutex mutex_;
  Orders orders_;
  std::atomic<bool> has_orders_ = false;
  /// Only the host's thread uses it.
  std::vector<std::weak_ptr<RoomLink>> links_;

  Phase phase_ = Phase::New;
  bool is_closing_ = false;
  /// For the clients that have yet to get in when it ends.
  Disconnected end_ = room_closed();
  bool avoids_earlier_capture_ = false;
  bool has_changed_ = false;
  std::int64_t buffered_bytes_ = 0;
  std::optional<Metrics> metrics_;
  // The server owns these two.
  RoomNetwork* network_ = nullptr;
  ServerStore* store_ = nullptr;
  std::unique_ptr<Server> server_;
};

}  // namespace mayfly::detail
