#pragma once

#include <spdlog/fwd.h>

#include <atomic>
#include <memory>
#include <thread>

#include "room_lease.h"
#include "store/postgres_store.h"

namespace mayfly::detail {

/// Keeps this process's row in PostgreSQL's table of hosts alive, on a thread and a connection of its own. It also
/// marks the hosts that have expired, and passes on other hosts' demands.
class HostLease {
 public:
  /// The arguments must outlive it.
  HostLease(PostgresDatabase::Options connection, LeaseRegistry& registry, Duration lease, spdlog::logger& logger);

  /// Adds or extends this host's row, within a transaction.
  static void renew(Database& database, std::uint64_t host, Duration lease);

  /// Whether the last renewal succeeded. Thread-safe.
  [[nodiscard]] bool is_reachable() const { return is_reachable_; }

 private:
  void run(const std::stop_token& stop);
  void deliver_demands();
  // The times are on the store's clock.
  std::uint64_t renew_and_compare();
  void mark_expired_hosts(std::uint64_t now_ms);

  PostgresStore store_;
  LeaseRegistry& registry_;
  Duration lease_;
  spdlog::logger& logger_;
  std::atomic<bool> is_reachable_ = true;
  /// Declared last, so that the thread stops before the other members are destroyed.
  std::jthread thread_;
};

}  // namespace mayfly::detail
