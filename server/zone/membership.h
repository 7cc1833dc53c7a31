#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "inbox.h"
#include "recovery.h"

namespace mayfly::detail {

/// Runs this server's heartbeats and recoveries on the store, one at a time.
class Membership {
 public:
  /// Each is called on the tick's thread.
  struct Hooks {
    /// Fills in all but `judges_at_us`.
    std::function<Report()> report;
    std::function<RecoveryOrder()> order_recovery;
    std::function<void(WorldState)> on_state;
  };
  static constexpr Duration period = std::chrono::milliseconds{250};

  /// The store's threads use `clock` and `model` too.
  Membership(std::shared_ptr<StoreQueue> store, std::shared_ptr<const SchemaModel> model, std::shared_ptr<Inbox> inbox,
             std::shared_ptr<const Clock> clock, Hooks hooks)
      : store_(std::move(store)),
        model_(std::move(model)),
        inbox_(std::move(inbox)),
        clock_(std::move(clock)),
        hooks_(std::move(hooks)) {}

  /// Starts whatever is due.
  void poll();
  void beat_soon() { next_beat_ = {}; }
  void recover_soon() { must_recover_ = true; }

 private:
  void beat();
  void recover();

  std::shared_ptr<StoreQueue> store_;
  std::shared_ptr<const SchemaModel> model_;
  std::shared_ptr<Inbox> inbox_;
  std::shared_ptr<const Clock> clock_;
  Hooks hooks_;
  bool is_busy_ = false;
  bool must_recover_ = false;
  TimePoint next_beat_{};
  // On the store's clock, so that a step of that clock counts as a gap between heartbeats.
  std::uint64_t last_beat_us_ = 0;
  std::uint64_t last_gap_us_ = 0;
  std::uint64_t attempts_ = 0;
};

}  // namespace mayfly::detail
