#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "room_claim.h"
#include "store_queue.h"

namespace mayfly::detail {

/// What a server of a shared world adds to its commits.
class CommitExtension {
 public:
  virtual ~CommitExtension() = default;

  // These run on the tick's thread.
  /// Called when a tick's changes have been gathered.
  virtual void after_gathering() = 0;
  [[nodiscard]] virtual bool has_work() const = 0;
  /// Takes what is waiting into the next transaction, which is then retried until it has been committed.
  virtual void begin_transaction() = 0;
  virtual void committed() = 0;
  virtual void lease_lost() = 0;

  // These run on the store's threads.
  virtual void write_before(StoreTables& tables, BatchWriter& writer) = 0;
  virtual void write_after(StoreTables& tables, BatchWriter& writer) = 0;
  /// Called when a commit has ended, with any outcome.
  virtual void wake() = 0;
};

/// One room's part of a shared store.
///
/// A room holds each stored entity of its world. It acquires a key together with a commit, and may use the answer only
/// in the tick that gets it. What it has not loaded by the end of that tick, or unloads later, the next commit
/// releases.
class LeasedStore final : public ServerStore {
 public:
  /// Fills the server's world.
  LeasedStore(Server& server, std::shared_ptr<StoreQueue> store, RoomStart start);
  ~LeasedStore() override { await_commit(); }

  [[nodiscard]] bool is_shared() const override { return true; }
  [[nodiscard]] bool has_acquired(const std::string& key) const override { return acquired_.contains(key); }
  void note_departure(const std::string& key) override;
  void begin_tick(bool is_last) override;
  void poll(TimePoint now) override;
  [[nodiscard]] bool is_idle() const override;

  void extend(std::shared_ptr<CommitExtension> extension) { extension_ = std::move(extension); }
  /// Whether what this tick gathers can be expected to be committed soon.
  [[nodiscard]] bool can_commit() const {
    return store_->is_reachable() && !has_failed_frame_ && !is_finishing_ && !lease_->is_lost();
  }
  /// For a stored entity that has come from another server.
  void adopt(std::uint32_t slot);

 private:
  /// What one transaction writes beside the batch. A retry repeats it.
  struct Transaction {
    std::uint64_t number = 0;
    std::set<std::uint64_t> released_entities{};
    std::set<std::uint32_t> released_keys{};
    bool marks_room_used = false;
    std::set<std::string> seeded_keys{};
    bool is_extended = false;
  };
  struct Attempt;

  std::future<Outcome> submit(Commit commit) override;
  void note_outcome(const Outcome& outcome) override;
  [[nodiscard]] bool has_own_work() const override;
  Result<std::optional<Saved>> look_up(const std::string& key) override;
  void handle(const Load& order, FoundKeys& found) override;
  void note_gathered(const std::set<std::uint64_t>& departed) override;
  void close() override;
  Result<> finish_commit() override;

  // These three run on the store's threads.
  void write(StoreTables& tables, Attempt& attempt);
  void acquire(const std::shared_ptr<Attempt>& attempt);
  void finish_attempt(Attempt& attempt);

  void wait_for_holder(Load order);
  [[nodiscard]] bool may_release() const { return !has_failed_frame_ && loads_under_way_ == 0; }
  [[nodiscard]] bool needs_ids() const;
  [[nodiscard]] bool must_mark_room_used() const;
  void stop_if_lost();
  /// The owner of an entity that is in the world, which is 0 for this server.
  [[nodiscard]] std::optional<ServerId> owner_of(std::uint64_t entity) const;

  std::shared_ptr<StoreQueue> store_;
  std::shared_ptr<RoomLease> lease_;
  std::shared_ptr<CommitExtension> extension_;
  Placement placement_;
  BatchWriter writer_;
  Transaction transaction_;
  bool is_room_marked_;
  bool has_stopped_ = false;

  IdRange ids_;
  std::string type_;
  /// The world file's keys that this room has created, until a commit has them.
  std::set<std::string> seeded_keys_;
  /// Written by the running commit, and then moved to `next_ids_`.
  std::optional<IdRange> reserved_ids_;
  std::optional<IdRange> next_ids_;

  /// This tick's answers for logins.
  std::map<std::string, std::vector<StoredEntity>> acquired_;
  // These are released at the end of the tick, unless the entities are in the world.
  std::set<std::uint64_t> unneeded_entities_;
  std::set<std::uint32_t> unneeded_keys_;
  bool has_keyed_departure_ = false;
  // For the next commit.
  std::set<std::uint64_t> released_entities_;
  std::set<std::uint32_t> released_keys_;
  /// The keys that have been in the world since the oldest load under way began, for which its answer may not hold.
  std::set<std::string> unsure_keys_;
  /// The loads to try again, by when.
  std::multimap<TimePoint, Load> waiting_loads_;
};

}  // namespace mayfly::detail
