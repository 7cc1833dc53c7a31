#pragma once

#include <spdlog/fwd.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "mayfly/store.h"
#include "room_claim.h"
#include "store_queue.h"

namespace mayfly::detail {

class HostLease;
class PostgresStore;

/// A process's connections to a store that rooms share, and the threads that use them. Thread-safe.
class SharedStore final : public StoreQueue {
 public:
  /// Checks, migrates and opens the store that the options name, unless `file` is that store. Throws StoreError.
  SharedStore(const StoreOptions& options, std::shared_ptr<const SchemaModel> model,
              std::shared_ptr<spdlog::logger> logger, std::unique_ptr<StoreTables> file = nullptr);
  SharedStore(const SharedStore&) = delete;
  SharedStore& operator=(const SharedStore&) = delete;
  /// Finishes the work that has been submitted.
  ~SharedStore() override;

  void submit(Work work, OnDone on_done) override;
  void claim(RoomClaim claim, std::function<void(Result<RoomStart>)> on_done);

  [[nodiscard]] bool is_reachable() const override;
  [[nodiscard]] std::uint64_t read_clock(StoreTables& tables) const override;
  [[nodiscard]] const StoreOptions& options() const override { return options_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] LeaseRegistry& registry() const override { return *registry_; }
  /// The same for all hosts of one store in PostgreSQL.
  [[nodiscard]] std::uint64_t fleet_id() const { return fleet_id_; }

 private:
  struct Job {
    Work work;
    OnDone on_done;
  };

  void open_file(std::unique_ptr<StoreTables> file);
  void open_postgres();
  void adopt_tables(StoreTables& tables, bool is_in_use) const;
  void serve(StoreTables& tables);

  StoreOptions options_;
  std::shared_ptr<const SchemaModel> model_;
  std::shared_ptr<spdlog::logger> logger_;
  std::string name_;
  std::uint64_t fleet_id_ = 0;
  std::shared_ptr<LeaseRegistry> registry_ = std::make_shared<LeaseRegistry>();
  std::vector<std::unique_ptr<StoreTables>> connections_;
  /// Null for SQLite, whose file lock is the host's lease.
  std::unique_ptr<HostLease> host_lease_;

  std::mutex mutex_;
  std::condition_variable has_jobs_;
  std::deque<Job> jobs_;
  bool is_stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace mayfly::detail
