#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "net/network.h"

namespace mayfly::detail {

/// Hands work to the host's thread, and wakes it. Only that thread may call the functions other than post() and wake().
class Mailbox {
 public:
  /// Does nothing after close().
  void post(std::function<void()> work) {
    std::unique_lock lock(mutex_);
    if (is_closed_) return;
    work_.push_back(std::move(work));
    wake(lock);
  }
  void wake() {
    std::unique_lock lock(mutex_);
    wake(lock);
  }

  void run_posted() {
    for (const std::function<void()>& work : take()) work();
  }
  void close() { const std::vector<std::function<void()>> dropped = take(/*closes=*/true); }

  // These two return early if the mailbox has been woken since run_posted().
  void sleep_until(TimePoint deadline) {
    std::unique_lock lock(mutex_);
    is_woken_changed_.wait_until(lock, deadline, [this] { return is_woken_; });
  }
  void poll_until(Network& network, TimePoint deadline) {
    const bool may_block = set_polling(&network);
    may_block ? network.poll_until(deadline) : network.poll();
    set_polling(nullptr);
  }

 private:
  void wake(std::unique_lock<std::mutex>& lock) {
    if (std::exchange(is_woken_, true)) return;
    if (polling_ != nullptr) polling_->wake();
    lock.unlock();
    is_woken_changed_.notify_one();
  }

  bool set_polling(Network* network) {
    const std::scoped_lock lock(mutex_);
    polling_ = network;
    return !is_woken_;
  }

  std::vector<std::function<void()>> take(bool closes = false) {
    const std::scoped_lock lock(mutex_);
    is_closed_ = is_closed_ || closes;
    is_woken_ = false;
    return std::exchange(work_, {});
  }

  std::mutex mutex_;
  std::condition_variable is_woken_changed_;
  std::vector<std::function<void()>> work_;
  Network* polling_ = nullptr;
  bool is_woken_ = false;
  bool is_closed_ = false;
};

}  // namespace mayfly::detail
