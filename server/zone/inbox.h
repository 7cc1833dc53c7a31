#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "net/network.h"

namespace mayfly::detail {

/// Passes work from the threads of the bus and the store to that of the tick, and wakes it.
class Inbox {
 public:
  explicit Inbox(Network& network) : network_(&network) {}

  /// Does nothing after close().
  void post(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    if (network_ == nullptr) return;
    work_.push_back(std::move(work));
    if (work_.size() == 1) network_->wake();
  }
  void add_packet(std::string packet) {
    const std::scoped_lock lock(mutex_);
    // Its sender repeats what is dropped.
    if (network_ == nullptr || packet_bytes_ > max_packet_bytes) return;
    packet_bytes_ += packets_.emplace_back(std::move(packet)).size();
    if (packets_.size() == 1) network_->wake();
  }
  std::vector<std::string> take_packets() {
    const std::scoped_lock lock(mutex_);
    packet_bytes_ = 0;
    return std::exchange(packets_, {});
  }
  void run_posted() {
    for (const std::function<void()>& work : take()) work();
  }
  void close() {
    const std::scoped_lock lock(mutex_);
    network_ = nullptr;
    work_.clear();
  }

 private:
  static constexpr std::size_t max_packet_bytes = std::size_t{64} << 20U;

  std::vector<std::function<void()>> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(work_, {});
  }

  std::mutex mutex_;
  Network* network_;
  std::vector<std::function<void()>> work_;
  std::vector<std::string> packets_;
  std::size_t packet_bytes_ = 0;
};

}  // namespace mayfly::detail
