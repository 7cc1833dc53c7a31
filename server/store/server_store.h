#pragma once

#include <future>
#include <optional>
#include <set>
#include <vector>

#include "change_tracker.h"
#include "committer.h"
#include "mayfly/capture.pb.h"
#include "mayfly/store.h"
#include "peers/entity_store.h"

namespace mayfly::detail {

class TickProcessor;

/// Schedules commits, and answers the requests that wait for them.
///
/// One commit runs at a time, while later ticks accumulate in the next batch. A failed batch is retried unchanged, so
/// the disk always holds the state as of the end of some tick.
class ServerStore final : public EntityStore {
 public:
  /// For the metrics.
  struct Figures {
    /// The age of the oldest change that is not on disk.
    Duration lag{};
    std::uint64_t commits = 0;
    std::uint64_t failures = 0;
    Duration time_committing{};
  };

  /// Throws StoreError.
  ServerStore(Server& server, const StoreOptions& options);

  [[nodiscard]] bool is_new() const override { return is_new_; }
  Result<> flush() override;
  [[nodiscard]] Figures figures() const;
  /// Use only before the first tick, when no commit can be running.
  [[nodiscard]] StoreFile& file() { return committer_->file(); }
  /// For tests of a slow disk. Otherwise, on virtual time, poll() waits for each commit, since any real delay would
  /// outlast every timeout.
  void let_disk_lag() { waits_for_disk_ = false; }

  void load(Load order) override { new_loads_.push_back(std::move(order)); }
  Result<std::optional<Saved>> find(const std::string& key) override;
  [[nodiscard]] std::uint64_t committed_tick() const override { return committed_tick_; }
  void note_loaded(std::uint64_t entity) override { tracker_.note_loaded(entity, /*is_stored_as_loaded=*/false); }
  void begin_tick(bool is_last) override;
  void note_frame(bool is_finished) override;
  void end_tick(TimePoint now) override;
  void poll(TimePoint now) override;
  Result<> finish() override;

 private:
  struct Waiters {
    std::vector<std::uint64_t> held;
    std::vector<Load> loads;

    [[nodiscard]] bool empty() const { return held.empty() && loads.empty(); }
    void add(Waiters more);
  };
  struct RunningCommit {
    Waiters waiters;
    /// The id lease that this commit writes.
    std::uint64_t last_id;
    /// False if the commit only retries a failed batch, or only extends the id lease.
    bool has_latest;
    std::future<Committer::Outcome> outcome;
  };
  struct FinishedCommit {
    Waiters waiters;
    Committer::Outcome outcome;
  };

  [[nodiscard]] bool has_work() const;
  void start_commit();
  /// Waits for the running commit.
  Result<> finish_commit();
  void answer(FinishedCommit& finished);
  /// Empty if `found` may be out of date, in which case the load is retried.
  std::optional<capture::StoreReply> complete(const Load& order, const std::vector<StoredEntity>& found);
  Result<std::optional<Saved>> look_up(const std::string& key);
  Result<> commit_all();
  void extend_id_lease();

  Server& server_;
  TickProcessor& processor_;
  spdlog::logger& logger_;
  Duration commit_period_;
  bool waits_for_disk_;
  ChangeTracker tracker_;
  std::string path_;
  std::optional<Committer> committer_;
  /// A read connection for the tick thread, which must not wait for a commit. Opened on first use.
  std::optional<StoreFile> reader_;
  bool is_new_ = false;
  bool is_finishing_ = false;
  bool has_failed_ = false;
  /// The gathered changes include a frame that threw an exception.
  bool has_failed_frame_ = false;

  /// As of the last completed tick.
  StoreFile::Summary gathered_;
  /// Ids up to this one are reserved on disk.
  std::uint64_t leased_id_ = 0;
  TimePoint now_{};
  TimePoint next_commit_{};
  std::optional<TimePoint> gathering_since_;

  /// Owned by the running commit, if there is one. Afterwards it is empty, unless the commit failed.
  Batch batch_;
  std::uint64_t batch_tick_ = 0;
  // Until a tick has completed, the tick in the summary is from the previous run.
  bool has_ended_a_tick_ = false;
  bool is_batch_of_this_run_ = false;
  std::uint64_t committed_tick_ = 0;
  std::optional<TimePoint> batch_since_;

  std::vector<Load> new_loads_;
  Waiters waiters_;
  std::vector<FinishedCommit> finished_commits_;
  std::size_t loads_under_way_ = 0;
  /// Stored entities that have left the world since the oldest load under way was looked up.
  std::set<std::uint64_t> departed_;
  /// The keys that a load failed to find in this tick.
  std::set<std::string> missed_keys_;
  Figures figures_;
  /// Declared last, since its destructor joins the commit thread, which uses the other members.
  std::optional<RunningCommit> running_commit_;
};

}  // namespace mayfly::detail
