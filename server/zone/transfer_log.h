#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "inbox.h"
#include "shared_store/leased_store.h"
#include "world_tables.h"

namespace mayfly::detail {

/// Commits a server's handovers in the transaction of the tick that gave the entities up.
class TransferLog final : public CommitExtension {
 public:
  struct Outgoing {
    ServerId receiver;
    std::uint64_t epoch;
    zone::Transfer transfer;
  };
  /// Each is called on the tick's thread.
  struct Hooks {
    std::function<void()> after_gathering{};
    std::function<void(Outgoing&)> on_committed{};
    std::function<void()> on_lease_lost{};
  };

  /// `store` must outlive it.
  TransferLog(const StoreQueue& store, const Member& self, std::shared_ptr<Inbox> inbox)
      : store_(store), server_(self.id), epoch_(self.epoch), inbox_(std::move(inbox)) {}

  void set_hooks(Hooks hooks) { hooks_ = std::move(hooks); }

  void add(Outgoing outgoing) { waiting_.transfers.push_back(std::move(outgoing)); }
  /// Records the world's scenery, and lets other servers join.
  void finish_set_up(std::vector<SavedEntity> scenery) { waiting_.scenery = std::move(scenery); }
  void note_destroyed_scenery(std::uint64_t entity) { waiting_.destroyed_scenery.push_back(entity); }
  /// Call it for each Transfer that has arrived.
  void note_kept_detail(const zone::Transfer& transfer);
  /// For a stored entity, which this server holds from its next commit on.
  void note_arrival(std::uint64_t entity) { waiting_.arrived.push_back(entity); }
  [[nodiscard]] bool is_idle() const { return !has_work() && running_.transfers.empty(); }

  void after_gathering() override;
  [[nodiscard]] bool has_work() const override;
  void begin_transaction() override { running_ = std::exchange(waiting_, {}); }
  void committed() override;
  void lease_lost() override;
  void write_before(StoreTables& tables, BatchWriter& writer) override;
  void write_after(StoreTables& tables, BatchWriter& writer) override;
  void wake() override {
    inbox_->post([] {});
  }

 private:
  struct Changes {
    std::vector<Outgoing> transfers{};
    std::optional<std::vector<SavedEntity>> scenery{};
    std::vector<std::uint64_t> destroyed_scenery{};
    std::vector<std::uint64_t> arrived{};
    KeptDetail kept{};
  };

  const StoreQueue& store_;
  ServerId server_;
  std::uint64_t epoch_;
  std::shared_ptr<Inbox> inbox_;
  Hooks hooks_;
  Changes waiting_;
  /// The store's thread has these while a transaction runs.
  Changes running_;
};

}  // namespace mayfly::detail
