#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace mayfly::detail {

/// Runs one function in parallel, on the pool's threads and the caller's.
class ThreadPool {
 public:
  /// The size counts the caller's thread, so 1 starts none.
  explicit ThreadPool(std::size_t size);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// Calls `work` concurrently with each number below `count`, which is at most the pool's size. Waits for all calls,
  /// even if one throws.
  void run(std::size_t count, const std::function<void(std::size_t)>& work);

 private:
  struct Threads;
  std::unique_ptr<Threads> threads_;
};

}  // namespace mayfly::detail
