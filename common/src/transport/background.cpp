#include "transport/background.h"

#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>
#include <memory>
#include <mutex>
#include <utility>

namespace mayfly::detail {
namespace {

/// It ends with its last user.
std::shared_ptr<asio::thread_pool> background_thread() {
  static std::mutex mutex;
  static std::weak_ptr<asio::thread_pool> existing;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<asio::thread_pool> thread = existing.lock();
  if (!thread) existing = thread = std::make_shared<asio::thread_pool>(1);
  return thread;
}

class Chore : public std::enable_shared_from_this<Chore> {
 public:
  Chore(asio::thread_pool& thread, Duration period, std::function<void()> work)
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

class ChoreRegistration {
 public:
  ChoreRegistration(Duration period, std::function<void()> work)
      : chore_(std::make_shared<Chore>(*thread_, period, std::move(work))) {
    chore_->wait_and_work();
  }
  ChoreRegistration(const ChoreRegistration&) = delete;
  ChoreRegistration& operator=(const ChoreRegistration&) = delete;
  ~ChoreRegistration() { chore_->end(); }

 private:
  std::shared_ptr<asio::thread_pool> thread_ = background_thread();
  std::shared_ptr<Chore> chore_;
};

}  // namespace

Registration repeat_in_background(Duration period, std::function<void()> work) {
  return std::make_shared<ChoreRegistration>(period, std::move(work));
}

}  // namespace mayfly::detail
