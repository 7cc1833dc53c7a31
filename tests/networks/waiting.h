#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace mayfly::test {

/// Repeats `step` until `done`. False if that takes so long that it must be a fault.
inline bool eventually(
    const std::function<bool()>& done,
    const std::function<void()>& step = [] { std::this_thread::sleep_for(std::chrono::milliseconds{1}); }) {
  for (const auto end = std::chrono::steady_clock::now() + std::chrono::seconds{20}; !done(); step()) {
    if (std::chrono::steady_clock::now() > end) return false;
  }
  return true;
}

/// Blocks look-ups until it is released. Copies share their state.
class Stall {
 public:
  /// Gives up after a while, so that a test that would hang fails.
  void wait() const {
    std::unique_lock lock(state_->mutex);
    ++state_->waiting;
    state_->changed.wait_for(lock, std::chrono::seconds{40}, [this] { return state_->is_released; });
    --state_->waiting;
  }

  void release() const {
    const std::scoped_lock lock(state_->mutex);
    state_->is_released = true;
    state_->changed.notify_all();
  }

  [[nodiscard]] std::size_t waiting() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->waiting;
  }

 private:
  struct State {
    std::mutex mutex;
    std::condition_variable changed;
    bool is_released = false;
    std::size_t waiting = 0;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace mayfly::test
