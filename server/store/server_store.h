#pragma once

#include <future>
#include <optional>
#include <set>
#include <vector>

#include "batch_writer.h"
#include "change_tracker.h"
#include "mayfly/capture.pb.h"
#include "mayfly/store.h"
#include "peers/entity_store.h"

namespace mayfly::detail {

class TickProcessor;

/// Clients see an id long before its tick is committed. So a server reserves this many ids ahead, and they are skipped
/// after a crash.
inline constexpr std::uint64_t id_block_size = 100'000'000;

/// What a commit found for one EntityStore::Load.
struct FoundKeys {
  /// For each key, the oldest entity with it and then its relatives. Empty if no entity has the key.
  std::vector<std::vector<StoredEntity>> families{};
  /// Another room has one of the keys, and has been asked for it.
  bool is_busy = false;
  std::string error{};
  /// The transaction failed, but may have been committed.
  bool may_have_claimed = false;
};

/// Schedules commits, and answers the requests that wait for them. A subclass does the commits.
///
/// One commit runs at a time, while later ticks accumulate in the next batch. A failed batch is retried unchanged, so
/// the disk always holds the state as of the end of some tick.
class ServerStore : public EntityStore {
 public:
  /// For the metrics.
  struct Figures {
    /// The age of the oldest change that is not on disk.
    Duration lag{};
    std::uint64_t commits = 0;
    std::uint64_t failures = 0;
    Duration time_committing{};
  };

  [[nodiscard]] bool is_new() const override { return is_new_; }
  Result<> flush() override;
  [[nodiscard]] Figures figures() const;
  /// For tests of a slow disk. Otherwise, on virtual time, poll() waits for each commit, since any real delay would
  /// outlast every timeout.
  void let_disk_lag() { waits_for_disk_ = false; }

  [[nodiscard]] ChangeTracker& tracker() { return tracker_; }

  void load(Load order) override { new_loads_.push_back(std::move(order)); }
  Result<std::optional<Saved>> find(const std::string& key) final;
  [[nodiscard]] std::uint64_t committed_tick() const override { return committed_tick_; }
  void note_loaded(std::uint64_t entity) override { tracker_.note_loaded(entity, /*is_stored_as_loaded=*/false); }
  void begin_tick(bool is_last) override;
  void note_frame(bool is_finished) override;
  void end_tick(TimePoint now) final;
  void poll(TimePoint now) override;
  [[nodiscard]] bool is_idle() const override;
  Result<> finish() final;
  /// As finish(), but after a failure the store stays open, so that this can be tried again.
  Result<> try_to_finish();

 protected:
  struct Commit {
    std::uint64_t tick;
    /// False if the commit only retries a failed batch, or only reserves ids.
    bool has_latest;
    /// It is the retry of a commit that failed, and must have the same effect.
    bool is_retry;
    /// To be looked up once the batch has been written.
    std::vector<Load> loads;
  };

  struct Outcome {
    Result<> committed;
    /// One for each load.
    std::vector<FoundKeys> found{};
    Duration time{};
  };

  ServerStore(Server& server, const StoreOptions& options);
  /// A subclass's destructor must call it, since the commit uses that class's members.
  void await_commit();
  [[nodiscard]] bool is_committing() const { return running_commit_.has_value(); }

  /// Creates the entity in the world, before the first tick.
  void restore(std::uint64_t id, EntityTemplate values);
  [[nodiscard]] BatchWriter make_writer(KeptDetail kept) const;
  static std::optional<Saved> to_saved(std::vector<StoredEntity> family);
  /// Whether `family` may be out of date, since one of its entities has been in the world since it was looked up.
  [[nodiscard]] bool is_stale(const std::vector<StoredEntity>& family) const;
  /// Answers a LoadEntity, or retries it.
  void complete(const Load& order, const std::vector<StoredEntity>& family);
  void fail(const Load& order, CommandStatus status, const std::string& text);
  /// Disconnects every client and stops the server.
  void give_up(const Disconnected& why);

  /// Starts writing `batch_` on another thread, which must clear it on success.
  virtual std::future<Outcome> submit(Commit commit) = 0;
  /// Called on the tick's thread when that commit has ended.
  virtual void note_outcome(const Outcome& outcome) = 0;
  /// Whether a commit is needed even if nothing has changed.
  [[nodiscard]] virtual bool has_own_work() const = 0;
  virtual Result<std::optional<Saved>> look_up(const std::string& key) = 0;
  virtual void handle(const Load& order, FoundKeys& found) { complete(order, found.families.front()); }
  /// Called at the end of each tick, before any client is sent it. `departed` has the stored entities that it removed.
  virtual void note_gathered(const std::set<std::uint64_t>& departed) = 0;
  virtual void close() = 0;
  /// Waits for the running commit.
  virtual Result<> finish_commit();

  Server& server_;
  TickProcessor& processor_;
  spdlog::logger& logger_;
  bool is_new_ = false;
  bool is_finishing_ = false;
  bool is_closed_ = false;
  /// The gathered changes include a frame that threw an exception.
  bool has_failed_frame_ = false;
  /// Owned by the running commit, if there is one. Afterwards it is empty, unless the commit failed.
  Batch batch_;
  /// The last completed tick, which until then is that of the previous run.
  std::uint64_t gathered_tick_ = 0;
  TimePoint now_{};
  TimePoint next_commit_{};
  std::size_t loads_under_way_ = 0;

 private:
  struct Waiters {
    std::vector<std::uint64_t> held;
    std::vector<Load> loads;

    [[nodiscard]] bool empty() const { return held.empty() && loads.empty(); }
    void add(Waiters more);
  };
  struct RunningCommit {
    Waiters waiters;
    bool has_latest;
    std::future<Outcome> outcome;
  };
  struct FinishedCommit {
    Waiters waiters;
    Outcome outcome;
  };

  [[nodiscard]] bool has_work() const;
  void start_commit();
  void answer(FinishedCommit& finished);
  Result<> commit_all();

  Duration commit_period_;
  bool waits_for_disk_;
  ChangeTracker tracker_;
  bool has_failed_ = false;
  std::optional<TimePoint> gathering_since_;

  std::uint64_t batch_tick_ = 0;
  bool has_ended_a_tick_ = false;
  bool is_batch_of_this_run_ = false;
  std::uint64_t committed_tick_ = 0;
  std::optional<TimePoint> batch_since_;

  std::vector<Load> new_loads_;
  Waiters waiters_;
  std::vector<FinishedCommit> finished_commits_;
  /// Stored entities that have left the world since the oldest load under way was looked up.
  std::set<std::uint64_t> departed_;
  /// The keys that a load failed to find in this tick.
  std::set<std::string> missed_keys_;
  Figures figures_;
  std::optional<RunningCommit> running_commit_;
};

}  // namespace mayfly::detail
