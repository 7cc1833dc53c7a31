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

/// What a test has done to one direction of a link.
struct Conditions {
  Duration latency{};
  bool held = false;
  std::function<std::vector<Duration>()> datagram_fate{};
  bool blocks_udp = false;
};

/// The bytes on their way in one direction.
struct Pipe {
  /// Like a socket's buffers, it fills up when nobody reads.
  static constexpr std::size_t capacity = std::size_t{256} * 1024;
  static constexpr std::size_t max_datagrams = 4096;

  std::shared_ptr<const Conditions> conditions;
  ByteQueue bytes{};
  /// When each of the last chunks of `bytes` arrives. Those before them have.
  std::deque<std::pair<TimePoint, std::size_t>> delayed{};
  std::size_t delayed_size = 0;
  bool closed = false;
  bool is_void = false;
  /// Each with when it was sent.
  std::vector<std::pair<TimePoint, std::string>> undecided{};
  /// By when they arrive.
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
  /// Loses all that is on its way, and all that is sent from now on. Neither end is told.
  void vanish() { in_->is_void = out_->is_void = true; }

  bool is_quic = false;

 private:
  void decide_fates();

  Network& network_;
  std::shared_ptr<Pipe> in_;
  std::shared_ptr<Pipe> out_;
  bool closing_ = false;
};

}  // namespace mayfly::detail
