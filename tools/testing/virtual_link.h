#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "net/network.h"

namespace mayfly::detail {

/// A test's settings for one direction of a link.
struct Conditions {
  Duration latency{};
  bool held = false;
  std::function<std::vector<Duration>()> datagram_fate{};
  bool blocks_udp = false;
};

/// The bytes in flight in one direction.
struct Pipe {
  /// Like a socket's buffers, it fills up when nobody reads.
  static constexpr std::size_t capacity = std::size_t{256} * 1024;
  static constexpr std::size_t max_datagrams = 4096;

  std::shared_ptr<const Conditions> conditions;
  ByteQueue bytes{};
  /// The arrival time and size of each delayed chunk at the end of `bytes`. Earlier bytes have arrived.
  std::deque<std::pair<TimePoint, std::size_t>> delayed{};
  std::size_t delayed_size = 0;
  bool closed = false;
  bool drops_everything = false;
  /// Datagrams waiting for schedule_datagrams(), with their send times.
  std::vector<std::pair<TimePoint, std::string>> unscheduled_datagrams{};
  /// By arrival time.
  std::multimap<TimePoint, std::string> datagrams{};
};

class VirtualLink final : public Link {
 public:
  VirtualLink(Network& network, std::shared_ptr<Pipe> in, std::shared_ptr<Pipe> out)
      : network_(network), in_(std::move(in)), out_(std::move(out)) {}
  VirtualLink(const VirtualLink&) = delete;
  VirtualLink& operator=(const VirtualLink&) = delete;
  ~VirtualLink() override { out_->closed = true; }

  void flush() override;
  void resume_reading() override {}
  void close() override;
  void abort() override;

  [[nodiscard]] bool carries_datagrams() const override { return is_quic; }

  void poll();
  void cut() { in_->closed = out_->closed = true; }
  /// Silently drops everything in flight, and everything sent from now on.
  void vanish() { in_->drops_everything = out_->drops_everything = true; }

  bool is_quic = false;

 private:
  void schedule_datagrams();

  Network& network_;
  std::shared_ptr<Pipe> in_;
  std::shared_ptr<Pipe> out_;
  bool closing_ = false;
};

}  // namespace mayfly::detail
