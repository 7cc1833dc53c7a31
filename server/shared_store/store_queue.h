#pragma once

#include <functional>

#include "mayfly/store.h"
#include "room_lease.h"
#include "store/store_tables.h"

namespace mayfly::detail {

/// Runs transactions on a shared store, away from the tick. Thread-safe.
class StoreQueue {
 public:
  using Work = std::function<void(StoreTables& tables)>;
  /// Called on one of the store's threads.
  using OnDone = std::function<void(Result<> outcome)>;

  virtual ~StoreQueue() = default;

  /// Runs `work` in a transaction, which it may share with other work. After a failure there it is run again alone.
  virtual void submit(Work work, OnDone on_done) = 0;
  [[nodiscard]] virtual bool is_reachable() const = 0;
  [[nodiscard]] virtual const StoreOptions& options() const = 0;
  [[nodiscard]] virtual LeaseRegistry& registry() const = 0;
  /// The database's own clock, in microseconds. Call it from `work`.
  [[nodiscard]] virtual std::uint64_t read_clock(StoreTables& tables) const = 0;
};

}  // namespace mayfly::detail
