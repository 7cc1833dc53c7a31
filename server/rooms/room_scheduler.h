#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

#include "mayfly/core/time.h"

namespace mayfly::detail {

/// Steps rooms on a pool of threads, each room on one thread at a time. Use it from the host's thread.
///
/// A room belongs to no thread, and a thread that is stuck is replaced, so a slow room delays no other for long.
class RoomScheduler {
 public:
  class Task {
   public:
    virtual ~Task() = default;
    /// Returns when it next has work, or TimePoint::max() to sleep until it is woken. It must not throw.
    virtual TimePoint step() = 0;
    /// True while it is blocked for a reason that has a timeout of its own. Thread-safe.
    [[nodiscard]] virtual bool is_excused() const = 0;

   private:
    friend RoomScheduler;
    // Only the host's thread uses these.
    TimePoint due_ = TimePoint::max();
    bool is_dispatched_ = false;
    bool is_woken_ = false;
    bool is_removed_ = false;
  };

  /// With no threads, dispatch() steps the tasks itself. `on_idle` is called from a thread that finds no more work.
  RoomScheduler(int thread_count, std::function<void()> on_idle);
  RoomScheduler(const RoomScheduler&) = delete;
  RoomScheduler& operator=(const RoomScheduler&) = delete;
  /// Does not wait for a thread that is stuck.
  ~RoomScheduler();

  /// Steps the task at the next dispatch(), or once its current step has ended.
  void wake(const std::shared_ptr<Task>& task);
  /// The task is not stepped again, and its current step no longer counts for is_busy().
  void remove(Task& task);

  /// Hands the tasks that are due to the threads.
  void dispatch(TimePoint now);
  [[nodiscard]] TimePoint next_due() const { return timers_.empty() ? TimePoint::max() : timers_.top().due; }
  [[nodiscard]] bool is_busy() const { return dispatched_count_ != 0; }
  /// The tasks whose current step has taken this long, not counting time in which the whole process stood still.
  [[nodiscard]] std::vector<std::shared_ptr<Task>> find_slow(Duration limit) const;

 private:
  struct Timer {
    TimePoint due;
    /// Keeps the order of equal times, so that tests repeat.
    std::uint64_t number;
    std::weak_ptr<Task> task;

    bool operator<(const Timer& other) const { return std::pair(due, number) > std::pair(other.due, other.number); }
  };
  struct Finished {
    std::shared_ptr<Task> task;
    TimePoint due;
  };
  struct Worker {
    std::shared_ptr<Task> task{};
    Duration busy_for{};
  };
  /// What the threads use. One that is stuck may outlive the scheduler.
  struct Pool {
    std::mutex mutex;
    std::condition_variable has_work;
    std::deque<std::shared_ptr<Task>> ready;
    std::vector<Finished> finished;
    std::list<Worker> workers;
    std::function<void()> on_idle;
    bool is_stopping = false;
  };

  static void work(Pool& pool, Worker& worker);
  void add_thread();
  void schedule(const std::shared_ptr<Task>& task, TimePoint due);
  void collect(std::vector<Finished>& finished);
  /// Returns how many threads are not stuck.
  int watch_workers(Duration elapsed);

  int thread_count_;
  std::shared_ptr<Pool> pool_ = std::make_shared<Pool>();
  /// In the order of the pool's workers.
  std::vector<std::thread> threads_;
  /// It also holds times that a task no longer has.
  std::priority_queue<Timer> timers_;
  std::uint64_t timer_count_ = 0;
  std::size_t dispatched_count_ = 0;
  TimePoint dispatched_at_{};
  // Kept for their capacity.
  std::vector<Finished> collected_;
  std::vector<std::shared_ptr<Task>> due_tasks_;
};

}  // namespace mayfly::detail
