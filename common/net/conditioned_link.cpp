#include "conditioned_link.h"

#include <algorithm>

namespace mayfly::detail {
namespace {

/// With limited bandwidth, a message arrives in chunks of this size.
constexpr std::size_t packet_bytes = 1400;

/// The bytes in flight needed to keep the link busy. Beyond this the sender gets backpressure, as from a socket.
std::size_t capacity_of(const LinkConditions& conditions) {
  constexpr double most = 4 << 20U;
  if (conditions.bytes_per_second == 0) return static_cast<std::size_t>(most);
  const Seconds in_flight = conditions.delay + conditions.jitter + std::chrono::milliseconds{200};
  return packet_bytes +
         static_cast<std::size_t>(std::min(most, in_flight.count() * static_cast<double>(conditions.bytes_per_second)));
}

}  // namespace

ConditionedLink::ConditionedLink(std::shared_ptr<Link> inner, const Network& network, const LinkConditions& conditions,
                                 std::uint64_t seed)
    : inner_(std::move(inner)),
      network_(network),
      conditions_(conditions),
      random_(seed),
      capacity_(capacity_of(conditions)),
      next_stall_(about(conditions.stall_every, network.now())),
      cut_at_(about(conditions.cut_every, network.now())) {
  address = inner_->address;
  established = inner_->established;
  inner_->input_limit = capacity_;
}

void ConditionedLink::close() {
  if (!closing_until_) closing_until_ = network_.now() + longest_linger;
  if (!established) finish();
}

void ConditionedLink::abort() {
  if (!end) end = "it was given up";
  output.release();
  outgoing_ = {};
  incoming_ = {};
  is_finished_ = true;
  inner_->abort();
}

TimePoint ConditionedLink::advance(TimePoint now) {
  established = inner_->established;
  if (now >= cut_at_) {
    end = "the link conditioner cut it";
    abort();
    return TimePoint::max();
  }
  if (now >= next_stall_) {
    stalled_until_ = next_stall_ + conditions_.stall_length;
    next_stall_ = about(conditions_.stall_every, stalled_until_);
  }
  take_output(now);
  take(inner_->input, incoming_, now);
  take(inner_->datagram_input, incoming_, now);
  inner_->resume_reading();
  if (now < stalled_until_) return stalled_until_;

  const bool may_send = inner_->unsent_bytes() < capacity_;
  if (may_send && deliver(outgoing_, inner_->output, now)) inner_->flush();
  if (!input_full() && deliver(incoming_, input, now)) last_received_at = now;
  deliver_datagrams(now);
  if (inner_->input.empty() && incoming_.pieces.empty()) end = inner_->end;
  if (closing_until_ && (now >= *closing_until_ || (output.empty() && outgoing_.pieces.empty()))) finish();

  TimePoint next = TimePoint::max();
  if (may_send && !outgoing_.pieces.empty()) next = outgoing_.pieces.front().first;
  if (!input_full() && !incoming_.pieces.empty()) next = std::min(next, incoming_.pieces.front().first);
  for (const Direction* lane : {&outgoing_, &incoming_}) {
    if (!lane->datagrams.empty()) next = std::min(next, lane->datagrams.begin()->first);
  }
  return next;
}

void ConditionedLink::finish() {
  if (std::exchange(is_finished_, true)) return;
  inner_->output.append(outgoing_.bytes.view());
  inner_->output.append(output.view());
  inner_->close();
}

void ConditionedLink::take_output(TimePoint now) {
  if (is_finished_) output.release();
  take(output, outgoing_, now);
  take(datagram_output, outgoing_, now);
}

void ConditionedLink::take(ByteQueue& from, Direction& lane, TimePoint now) {
  while (!from.empty() && lane.bytes.size() < capacity_) {
    const std::string_view piece = from.view().substr(0, conditions_.bytes_per_second != 0 ? packet_bytes : capacity_);
    lane.pieces.emplace_back(schedule(piece.size(), lane, now), piece.size());
    lane.bytes.append(piece);
    from.consume(piece.size());
  }
}

void ConditionedLink::take(DatagramQueue& from, Direction& lane, TimePoint now) {
  // Models a router's queue, which holds about this much and drops the rest.
  constexpr Duration longest_wait = std::chrono::milliseconds{100};
  while (!from.empty()) {
    const std::string_view datagram = from.pop();
    const bool is_lost = static_cast<double>(random_() >> 11U) * 0x1p-53 < conditions_.datagram_loss;
    if (&lane == &outgoing_) datagrams_ = {datagrams_.sent + 1, datagrams_.lost + (is_lost ? 1 : 0)};
    if (!is_lost && !is_finished_ && now >= stalled_until_ && lane.busy_until - now < longest_wait)
      lane.datagrams.emplace(schedule(datagram.size(), lane, now), datagram);
  }
}

TimePoint ConditionedLink::schedule(std::size_t size, Direction& lane, TimePoint now) {
  const auto rate = static_cast<double>(conditions_.bytes_per_second);
  const Seconds sending{rate != 0 ? static_cast<double>(size) / rate : 0};
  lane.busy_until = std::max(lane.busy_until, now) + std::chrono::round<Duration>(sending);
  return lane.busy_until + conditions_.delay + up_to(conditions_.jitter);
}

void ConditionedLink::deliver_datagrams(TimePoint now) {
  const auto each_due = [now](Direction& lane, auto hand_on) {
    const auto later = lane.datagrams.upper_bound(now);
    for (auto next = lane.datagrams.begin(); next != later; next = lane.datagrams.erase(next)) hand_on(next->second);
  };
  each_due(incoming_, [&](const std::string& datagram) { take_datagram(datagram, now); });
  const bool is_congested = !inner_->datagram_output.empty();
  each_due(outgoing_, [&](const std::string& datagram) {
    if (!is_congested) inner_->datagram_output.push(datagram);
  });
  if (!is_congested && !inner_->datagram_output.empty()) inner_->flush();
}

bool ConditionedLink::deliver(Direction& lane, ByteQueue& to, TimePoint now) {
  std::size_t size = 0;
  for (; !lane.pieces.empty() && lane.pieces.front().first <= now; lane.pieces.pop_front())
    size += lane.pieces.front().second;
  if (size != 0) to.append(lane.bytes.view().substr(0, size));
  lane.bytes.consume(size);
  return size != 0;
}

TimePoint ConditionedLink::about(Duration period, TimePoint now) {
  return period == Duration::zero() ? TimePoint::max() : now + period / 2 + up_to(period);
}

// The standard distributions differ between libraries, and a seed must give the same run on every platform.
Duration ConditionedLink::up_to(Duration most) {
  return Duration(static_cast<Duration::rep>(random_() % (static_cast<std::uint64_t>(most.count()) + 1)));
}

}  // namespace mayfly::detail
