#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <utility>

#include "transport/network.h"

namespace mayfly::detail {

/// What a test has done to one direction of a line.
struct Conditions {
  Duration latency{};
  bool held = false;
};

/// The bytes on their way in one direction.
struct Pipe {
  /// Like a socket's buffers, it fills up when nobody reads.
  static constexpr std::size_t capacity = std::size_t{256} * 1024;

  std::shared_ptr<const Conditions> conditions;
  ByteQueue bytes{};
  /// When each of the last chunks of `bytes` arrives. Those before them have.
  std::deque<std::pair<TimePoint, std::size_t>> delayed{};
  std::size_t delayed_size = 0;
  bool closed = false;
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

  void poll();
  void cut() { in_->closed = out_->closed = true; }

 private:
  Network& network_;
  std::shared_ptr<Pipe> in_;
  std::shared_ptr<Pipe> out_;
  bool closing_ = false;
};

}  // namespace mayfly::detail
