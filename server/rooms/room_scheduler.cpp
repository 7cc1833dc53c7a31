#include "room_scheduler.h"

#include <algorithm>
#include <utility>

namespace mayfly::detail {
namespace {

/// A thread whose step takes longer is replaced, if rooms are waiting.
constexpr Duration stuck_time = std::chrono::milliseconds{50};
constexpr int max_extra_threads = 256;
/// The host's thread comes by more often, unless the process is stopped or in a debugger.
constexpr Duration longest_counted_gap = std::chrono::milliseconds{200};

/// Destroys a task on one of the threads, since that may run game code.
class Disposal final : public RoomScheduler::Task {
 public:
  explicit Disposal(std::shared_ptr<Task> task) : task_(std::move(task)) {}

  TimePoint step() override {
    task_.reset();
    return TimePoint::max();
  }
  [[nodiscard]] bool is_excused() const override { return true; }

 private:
  std::shared_ptr<Task> task_;
};

}  // namespace

RoomScheduler::RoomScheduler(int thread_count, std::function<void()> on_idle) : thread_count_(thread_count) {
  pool_->on_idle = std::move(on_idle);
  while (std::ssize(threads_) < thread_count) add_thread();
}

RoomScheduler::~RoomScheduler() {
  std::vector<bool> is_stuck;
  {
    const std::scoped_lock lock(pool_->mutex);
    pool_->is_stopping = true;
    for (const Worker& worker : pool_->workers) is_stuck.push_back(worker.task && worker.busy_for >= stuck_time);
  }
  pool_->has_work.notify_all();
  for (std::size_t index = 0; index < threads_.size(); ++index)
    is_stuck[index] ? threads_[index].detach() : threads_[index].join();
}

void RoomScheduler::add_thread() {
  const std::scoped_lock lock(pool_->mutex);
  threads_.emplace_back([pool = pool_, &worker = pool_->workers.emplace_back()] { work(*pool, worker); });
}

void RoomScheduler::work(Pool& pool, Worker& worker) {
  std::unique_lock lock(pool.mutex);
  while (true) {
    pool.has_work.wait(lock, [&pool] { return !pool.ready.empty() || pool.is_stopping; });
    if (pool.is_stopping) return;
    worker = {std::move(pool.ready.front())};
    pool.ready.pop_front();
    Task& task = *worker.task;
    lock.unlock();
    const TimePoint due = task.step();
    lock.lock();
    pool.finished.push_back({std::move(worker.task), due});
    if (!pool.ready.empty()) continue;
    lock.unlock();
    pool.on_idle();
    lock.lock();
  }
}

void RoomScheduler::wake(const std::shared_ptr<Task>& task) {
  task->is_dispatched_ ? void(task->is_woken_ = true) : schedule(task, TimePoint::min());
}

void RoomScheduler::remove(Task& task) {
  if (!std::exchange(task.is_removed_, true) && task.is_dispatched_) --dispatched_count_;
}

void RoomScheduler::schedule(const std::shared_ptr<Task>& task, TimePoint due) {
  if (std::exchange(task->due_, due) != due && due != TimePoint::max()) timers_.push({due, ++timer_count_, task});
}

void RoomScheduler::collect(std::vector<Finished>& finished) {
  for (auto& [task, due] : finished) {
    const bool was_dispatched = std::exchange(task->is_dispatched_, false);
    if (task->is_removed_) {
      if (was_dispatched) due_tasks_.emplace_back(std::make_shared<Disposal>(std::move(task)))->is_removed_ = true;
      continue;
    }
    --dispatched_count_;
    schedule(task, std::exchange(task->is_woken_, false) ? TimePoint::min() : due);
  }
  finished.clear();
}

void RoomScheduler::dispatch(TimePoint now) {
  std::unique_lock lock(pool_->mutex);
  collected_.swap(pool_->finished);
  lock.unlock();
  collect(collected_);
  for (; next_due() <= now; timers_.pop()) {
    std::shared_ptr<Task> task = timers_.top().task.lock();
    if (!task || task->is_removed_ || task->due_ != timers_.top().due) continue;
    task->due_ = TimePoint::max();
    task->is_dispatched_ = true;
    ++dispatched_count_;
    due_tasks_.push_back(std::move(task));
  }
  if (thread_count_ == 0) {
    for (const std::shared_ptr<Task>& task : std::exchange(due_tasks_, {})) collected_.push_back({task, task->step()});
    return collect(collected_);
  }

  lock.lock();
  const int free_count = watch_workers(std::min(now - std::exchange(dispatched_at_, now), longest_counted_gap));
  const bool is_behind = !pool_->ready.empty();
  std::ranges::move(due_tasks_, std::back_inserter(pool_->ready));
  due_tasks_.clear();
  if (pool_->ready.empty()) return;
  lock.unlock();
  // Waking a thread costs as much as a small room's tick, so the others join in only when one cannot keep up.
  is_behind ? pool_->has_work.notify_all() : pool_->has_work.notify_one();
  if (is_behind && free_count < thread_count_ && std::ssize(threads_) < thread_count_ + max_extra_threads) add_thread();
}

int RoomScheduler::watch_workers(Duration elapsed) {
  int free_count = 0;
  for (Worker& worker : pool_->workers) {
    if (worker.task)
      worker.busy_for = std::min(worker.busy_for + elapsed, worker.task->is_excused() ? stuck_time : Duration::max());
    free_count += worker.task && worker.busy_for >= stuck_time ? 0 : 1;
  }
  return free_count;
}

auto RoomScheduler::find_slow(Duration limit) const -> std::vector<std::shared_ptr<Task>> {
  std::vector<std::shared_ptr<Task>> slow;
  const std::scoped_lock lock(pool_->mutex);
  for (const Worker& worker : pool_->workers) {
    if (worker.task && !worker.task->is_removed_ && worker.busy_for >= limit) slow.push_back(worker.task);
  }
  return slow;
}

}  // namespace mayfly::detail
