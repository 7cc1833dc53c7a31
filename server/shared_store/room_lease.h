#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace mayfly::detail {

class LeaseRegistry;

/// The ids from `first` to `last`, which is none if `last` is the lower.
struct IdRange {
  std::uint64_t first = 1;
  std::uint64_t last = 0;
};

/// Epochs are odd. An entity that is on its way to a lease has this as its holder, until that lease has committed it.
constexpr std::uint64_t in_transit_to(std::uint64_t epoch) { return epoch - 1; }

/// One run's right to a room's name, and to the entities that it has loaded. Thread-safe.
class RoomLease {
 public:
  /// Another room's wish for a keyed entity.
  struct Demand {
    std::uint64_t epoch;
    /// As the holder knows it.
    std::uint64_t entity;
    /// The name of the client that it is for, if any.
    std::string name;
    /// As EntityStore::Load::yields.
    bool yields = false;
  };

  RoomLease(std::shared_ptr<LeaseRegistry> registry, std::uint64_t epoch)
      : registry_(std::move(registry)), epoch_(epoch) {}
  RoomLease(const RoomLease&) = delete;
  RoomLease& operator=(const RoomLease&) = delete;
  ~RoomLease() { end(); }

  /// Never used for another lease.
  [[nodiscard]] std::uint64_t epoch() const { return epoch_; }
  /// Nothing can be committed under it any more.
  [[nodiscard]] bool is_lost() const { return is_lost_; }
  [[nodiscard]] bool has_demands() const;
  std::vector<Demand> take_demands();
  /// `on_news` is called from any thread, after a demand or the loss of the lease.
  void listen(std::function<void()> on_news);

  void demand(Demand demand);
  void lose();
  /// Gives the lease up, and the ids that its room has not used.
  void end(IdRange unused = {});

  /// The lease is in the store, and not only in a transaction.
  std::atomic<bool> is_committed = false;
  /// The room's thread is blocked on the store, and so has not hung.
  std::atomic<bool> is_waiting = false;

 private:
  std::shared_ptr<LeaseRegistry> registry_;
  std::uint64_t epoch_;
  std::atomic<bool> is_lost_ = false;
  mutable std::mutex mutex_;
  std::vector<Demand> demands_;
  std::function<void()> on_news_;
};

/// The leases that this process means to keep. Thread-safe.
class LeaseRegistry : public std::enable_shared_from_this<LeaseRegistry> {
 public:
  using OnEnd = std::function<void(std::uint64_t epoch, IdRange unused)>;

  LeaseRegistry();

  /// This process's number among the store's hosts.
  [[nodiscard]] std::uint64_t host() const { return host_; }
  void set_on_end(OnEnd on_end);

  std::shared_ptr<RoomLease> add();
  void remove(std::uint64_t epoch, IdRange unused);
  [[nodiscard]] bool contains(std::uint64_t epoch) const;
  [[nodiscard]] std::vector<std::shared_ptr<RoomLease>> all() const;
  void deliver(RoomLease::Demand demand) const;
  /// For a server of a shared world. `redirect` returns true if it takes a demand, which is for another of them.
  void redirect_demands(std::function<bool(const RoomLease::Demand&)> redirect);
  [[nodiscard]] bool redirect(const RoomLease::Demand& demand) const;

 private:
  std::uint64_t host_;
  mutable std::mutex mutex_;
  std::map<std::uint64_t, std::weak_ptr<RoomLease>> leases_;
  OnEnd on_end_;
  std::function<bool(const RoomLease::Demand&)> redirect_;
};

}  // namespace mayfly::detail
