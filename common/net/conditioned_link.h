#pragma once

#include <deque>
#include <map>
#include <memory>
#include <random>
#include <utility>

#include "mayfly/transport/link_conditions.h"
#include "network.h"

namespace mayfly::detail {

/// Wraps a link and simulates delay, limited bandwidth and loss, as set in LinkConditions.
class ConditionedLink final : public Link {
 public:
  ConditionedLink(std::shared_ptr<Link> inner, const Network& network, const LinkConditions& conditions,
                  std::uint64_t seed);

  void flush() override { take_output(network_.now()); }
  void resume_reading() override {}
  void close() override;
  void abort() override;
  [[nodiscard]] std::size_t unsent_bytes() const override { return output.size() + inner_->unsent_bytes(); }
  [[nodiscard]] std::size_t memory() const override {
    return Link::memory() + outgoing_.bytes.capacity() + incoming_.bytes.capacity() + inner_->memory();
  }
  void trim() override {
    Link::trim();
    outgoing_.bytes.trim();
    incoming_.bytes.trim();
    inner_->trim();
  }
  [[nodiscard]] bool carries_datagrams() const override { return inner_->carries_datagrams(); }
  PacketCounts count_packets() override { return datagrams_.lost != 0 ? datagrams_ : inner_->count_packets(); }

  /// Delivers the data that is due. Returns the time of the next delivery.
  TimePoint advance(TimePoint now);
  /// Passes all delayed output to the inner link at once, and closes it.
  void finish();
  [[nodiscard]] bool is_finished() const { return is_finished_; }

 private:
  /// The data in flight in one direction.
  struct Direction {
    ByteQueue bytes;
    /// The arrival time and size of each chunk of `bytes`.
    std::deque<std::pair<TimePoint, std::size_t>> pieces;
    TimePoint busy_until{};
    /// Keyed by arrival time.
    std::multimap<TimePoint, std::string> datagrams;
  };

  void take_output(TimePoint now);
  void take(ByteQueue& from, Direction& lane, TimePoint now);
  void take(DatagramQueue& from, Direction& lane, TimePoint now);
  /// Reserves bandwidth for `size` bytes, and returns their arrival time.
  TimePoint schedule(std::size_t size, Direction& lane, TimePoint now);
  void deliver_datagrams(TimePoint now);
  static bool deliver(Direction& lane, ByteQueue& to, TimePoint now);
  /// A random time from 0.5 to 1.5 periods after `now`. TimePoint::max() if `period` is 0.
  TimePoint about(Duration period, TimePoint now);
  Duration up_to(Duration most);

  std::shared_ptr<Link> inner_;
  const Network& network_;
  LinkConditions conditions_;
  std::mt19937_64 random_;
  std::size_t capacity_;
  Direction outgoing_;
  Direction incoming_;
  /// Of the outgoing ones.
  PacketCounts datagrams_;
  TimePoint next_stall_;
  TimePoint stalled_until_{};
  TimePoint cut_at_;
  std::optional<TimePoint> closing_until_;
  bool is_finished_ = false;
};

}  // namespace mayfly::detail
