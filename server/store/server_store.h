#pragma once

#include <future>
#include <optional>
#include <set>
#include <vector>

#include "change_tracker.h"
#include "committer.h"
#include "mayfly/store.h"
#include "peers/entity_store.h"

namespace mayfly::detail {

class TickProcessor;

/// Decides when to commit, and answers the requests that wait for that.
///
/// One commit runs at a time, and the ticks meanwhile gather for the next. One that fails is tried again as it is, so
/// whatever reaches the disk is the state after some tick.
class ServerStore final : public Store, public EntityStore {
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
  /// Only before the first tick, while nothing is being committed.
  [[nodiscard]] StoreFile& file() { return committer_->file(); }
  /// For tests of a slow disk. On virtual time a commit otherwise takes none, or any would outlast every timeout.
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
  struct Flight {
    Waiters waiters;
    /// What it promises about ids.
    std::uint64_t last_id;
    /// If not, it repeats a batch that failed, or only sets ids aside.
    bool has_latest;
    std::future<Committer::Outcome> outcome;
  };
  struct PendingCommit {
    Waiters waiters;
    Committer::Outcome outcome;
  };

  void bring_in(StoredEntity& entity);
  [[nodiscard]] bool has_work() const;
  void take_off();
  /// Waits for the flight.
  Result<> land();
  void answer(PendingCommit& landing);
  /// None if what was found may be out of date.
  std::optional<Router::Reply> complete(const Load& order, std::optional<StoredEntity>& found);
  void secure_ids();

  Server& server_;
  TickProcessor& processor_;
  spdlog::logger& logger_;
  Duration commit_period_;
  bool waits_for_disk_;
  ChangeTracker tracker_;
  std::string path_;
  std::optional<Committer> committer_;
  /// For the tick's thread, which must not wait for a commit. It is opened when it is first needed.
  std::optional<StoreFile> reader_;
  bool is_new_ = false;
  bool is_finishing_ = false;
  bool has_failed_ = false;
  /// What has been gathered includes a frame that threw.
  bool is_half_done_ = false;

  /// As of the last tick that has ended.
  StoreFile::Summary gathered_;
  /// The store allows for ids up to here.
  std::uint64_t leased_id_ = 0;
  TimePoint now_{};
  TimePoint next_commit_{};
  std::optional<TimePoint> gathering_since_;

  /// The flight's while there is one, and afterwards empty unless that failed.
  Batch batch_;
  std::uint64_t batch_tick_ = 0;
  // Until a tick has ended, the tick in the summary is the last run's.
  bool has_ended_a_tick_ = false;
  bool is_batch_of_this_run_ = false;
  std::uint64_t committed_tick_ = 0;
  std::optional<TimePoint> batch_since_;

  std::vector<Load> new_loads_;
  Waiters waiters_;
  std::vector<PendingCommit> landings_;
  std::size_t loads_under_way_ = 0;
  /// Since the oldest of those was looked up.
  std::set<std::uint64_t> departed_;
  /// In this tick.
  std::set<std::string> missed_keys_;
  Figures figures_;
  /// Last, since destroying it waits for the thread, which uses the rest.
  std::optional<Flight> flight_;
};

}  // namespace mayfly::detail
