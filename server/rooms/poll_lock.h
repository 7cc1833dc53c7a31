#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>

namespace mayfly::detail {

/// Rooms use their own links at the same time, under the shared lock. The host's thread polls under the exclusive one.
/// No game code runs under either.
///
/// std::shared_mutex alone may let a steady flow of rooms keep the host's thread out for ever.
class PollLock {
 public:
  void lock() {
    gate_.lock();
    is_wanted_ = true;
    mutex_.lock();
  }
  void unlock() {
    mutex_.unlock();
    is_wanted_ = false;
    gate_.unlock();
  }

  void lock_shared() {
    if (is_wanted_) const std::scoped_lock wait(gate_);
    mutex_.lock_shared();
  }
  void unlock_shared() { mutex_.unlock_shared(); }

 private:
  std::shared_mutex mutex_;
  std::mutex gate_;
  std::atomic<bool> is_wanted_ = false;
};

}  // namespace mayfly::detail
