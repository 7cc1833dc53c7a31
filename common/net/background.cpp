#include "background.h"

#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>
#include <memory>
#include <mutex>
#include <utility>

namespace mayfly::detail {
namespace {

/// The thread exits when the last reference is released.
std::shared_ptr<asio::thread_pool> background_thread() {
  static std::mutex mutex;
  static std::weak_ptr<asio::thread_pool> existing;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<asio::thread_pool> thread = existing.lock();
  if (!thread) existing = thread = std::make_shared<asio::thread_pool>(1);
  return thread;
}

class PeriodicTask : public std::enable_shared_from_this<PeriodicTask> {
 public:
  PeriodicTask(asio::thread_pool& thread, Duration period, std::function<void()> work)
      : timer_(thread), period_(period), work_(std::move(work)) {}

  void wait_and_work() {
    timer_.expires_after(period_);
    timer_.async_wait([self = shared_from_this()](std::error_code /*error*/) {
      const std::scoped_lock lock(self->mutex_);
      if (!self->work_) return;
      self->work_();
      self->wait_and_work();
    });
  }

  void end() {
    const std::scoped_lock lock(mutex_);
    work_ = nullptr;
  }

 private:
  std::mutex mutex_;
  asio::steady_timer timer_;
  Duration period_;
  std::function<void()> work_;
};

class TaskRegistration {
 public:
  TaskRegistration(Duration period, std::function<void()> work)
      : task_(std::make_shared<PeriodicTask>(*thread_, period, std::move(work))) {
    task_->wait_and_work();
  }
  TaskRegistration(const TaskRegistration&) = delete;
  TaskRegistration& operator=(const TaskRegistration&) = delete;
  ~TaskRegistration() { task_->end(); }

 private:
  std::shared_ptr<asio::thread_pool> thread_ = background_thread();
  std::shared_ptr<PeriodicTask> task_;
};

}  // namespace

Registration repeat_in_background(Duration period, std::function<void()> work) {
  return std::make_shared<TaskRegistration>(period, std::move(work));
}

}  // namespace mayfly::detail
