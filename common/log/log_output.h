#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

namespace mayfly::detail {

/// Non-blocking output to standard error. A line is written at once if that cannot block, so that a crash does not lose
/// it. Otherwise it is queued for a background thread, or dropped if the queue is full.
class LogOutput : public std::enable_shared_from_this<LogOutput> {
 public:
  /// Formats the line that reports `count` dropped lines.
  using DescribeGap = std::function<std::string(std::uint64_t count)>;

  /// The process-wide instance. At exit, it waits up to a second for the queue to drain.
  static std::shared_ptr<LogOutput> instance();

  void write(std::string line, const DescribeGap& describe_gap);
  /// For a program's final message, which is queued even if the queue is full.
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
  /// The number of lines in the current run of drops. If it is not 0, the last line of the queue reports it.
  std::uint64_t gap_ = 0;
  std::uint64_t dropped_lines_ = 0;
};

}  // namespace mayfly::detail
