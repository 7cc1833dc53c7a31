#pragma once

#include <atomic>
#include <mutex>

namespace mayfly::detail {

/// Like std::once_flag, but it can be reset while no thread is using it.
class Once {
 public:
  template <class Work>
  void run(Work work) {
    if (has_run()) return;
    const std::scoped_lock lock(mutex_);
    if (has_run()) return;
    work();
    has_run_.store(true, std::memory_order_release);
  }

  [[nodiscard]] bool has_run() const { return has_run_.load(std::memory_order_acquire); }
  void reset() { has_run_.store(false, std::memory_order_relaxed); }

 private:
  std::atomic<bool> has_run_ = false;
  std::mutex mutex_;
};

}  // namespace mayfly::detail
