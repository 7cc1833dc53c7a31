#include "log_output.h"

#include <chrono>
#include <system_error>
#include <utility>

#include "base/files.h"
#include "platform/detached_thread.h"

namespace mayfly::detail {
namespace {

constexpr std::size_t max_queued_log_bytes = std::size_t{1} << 20U;
/// Long enough for a terminal to show a line before whatever the program prints next.
constexpr std::chrono::milliseconds longest_wait_for_line{5};
constexpr std::chrono::seconds longest_wait_at_exit{1};

}  // namespace

std::shared_ptr<LogOutput> LogOutput::instance() {
  static const auto output = std::make_shared<LogOutput>();
  static const std::unique_ptr<LogOutput, void (*)(LogOutput*)> at_exit(output.get(),
                                                                        [](LogOutput* own) { own->await_drained(); });
  return output;
}

void LogOutput::write(std::string line, const DescribeGap& describe_gap) {
  std::unique_lock lock(mutex_);
  if (gap_ == 0 && queued_bytes_ < max_queued_log_bytes) {
    enqueue(std::move(line), lock);
    return;
  }
  // Keep dropping until the queue drains, so that the log has one gap instead of many.
  ++dropped_lines_;
  if (++gap_ == 1) queue_.emplace_back();
  queued_bytes_ -= queue_.back().size();
  queue_.back() = describe_gap(gap_);
  queued_bytes_ += queue_.back().size();
  start_draining(lock);
}

void LogOutput::write_last(std::string line) {
  std::unique_lock lock(mutex_);
  gap_ = 0;
  enqueue(std::move(line), lock);
}

std::uint64_t LogOutput::dropped_lines() const {
  const std::scoped_lock lock(mutex_);
  return dropped_lines_;
}

void LogOutput::enqueue(std::string line, std::unique_lock<std::mutex>& lock) {
  if (!is_draining_ && queue_.empty() && standard_error_has_room(line.size())) {
    write_standard_error(line);
    return;
  }
  queued_bytes_ += line.size();
  queue_.push_back(std::move(line));
  start_draining(lock);
}

void LogOutput::start_draining(std::unique_lock<std::mutex>& lock) {
  if (is_draining_) return;
  try {
    // Detached, since the write may block for ever.
    start_detached_thread([self = shared_from_this()] { self->drain(); });
  } catch (const std::system_error& /*no_thread*/) {
    // The next line tries again.
    return;
  }
  is_draining_ = true;
  drained_.wait_for(lock, longest_wait_for_line, [this] { return !is_draining_; });
}

void LogOutput::drain() {
  std::unique_lock lock(mutex_);
  while (!queue_.empty()) {
    const std::string line = std::move(queue_.front());
    queue_.pop_front();
    queued_bytes_ -= line.size();
    if (queue_.empty()) gap_ = 0;
    lock.unlock();
    write_standard_error(line);
    lock.lock();
  }
  is_draining_ = false;
  drained_.notify_all();
}

void LogOutput::await_drained() {
  std::unique_lock lock(mutex_);
  drained_.wait_for(lock, longest_wait_at_exit, [this] { return !is_draining_; });
}

}  // namespace mayfly::detail
