#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

namespace mayfly::detail {

/// Standard error, for threads that must not wait for its reader. A line is written at once if there is room, so that a
/// crash loses none. Otherwise it is queued for another thread, or dropped if the queue is full.
class LogOutput : public std::enable_shared_from_this<LogOutput> {
 public:
  /// Makes the line that takes the place of this many dropped ones.
  using DescribeGap = std::function<std::string(std::uint64_t count)>;

  /// The process's. At its exit, queued lines get a second to be read.
  static std::shared_ptr<LogOutput> instance();

  void write(std::string line, const DescribeGap& describe_gap);
  /// For a program's last words, which are queued even if the queue is full.
  void write_last(std::string line);
  [[nodiscard]] std::uint64_t dropped_lines() const;

 private:
  void enqueue(std::string line, std::unique_lock<std::mutex>& lock);
  void start_draining(std::unique_lock<std::mutex>& lock);
  void drain();
  void await_drained();

  mutable std::mutex mutex_;
  std::condition_variable drained_;
  std::deque<std::string> queue_;
  std::size_t queued_bytes_ = 0;
  bool is_draining_ = false;
  /// If it is not 0, the last line of the queue reports this many.
  std::uint64_t gap_ = 0;
  std::uint64_t dropped_lines_ = 0;
};

}  // namespace mayfly::detail
