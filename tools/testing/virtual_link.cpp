#include "virtual_link.h"

#include <algorithm>
#include <atomic>

namespace mayfly::detail {

// Runs in poll() because `datagram_fate` is test code, and sending may happen on any thread.
void VirtualLink::schedule_datagrams() {
  const Conditions& conditions = *in_->conditions;
  for (const auto& [sent_at, datagram] : std::exchange(in_->unscheduled_datagrams, {})) {
    for (const Duration delay :
         conditions.datagram_fate ? conditions.datagram_fate() : std::vector{conditions.latency}) {
      if (in_->datagrams.size() < Pipe::max_datagrams) in_->datagrams.emplace(sent_at + delay, datagram);
    }
  }
}

void VirtualLink::flush() {
  while (!datagram_output.empty()) {
    const std::string_view datagram = datagram_output.pop();
    std::atomic_ref(network_.traffic.bytes_sent) += datagram.size();
    if (out_->unscheduled_datagrams.size() < Pipe::max_datagrams)
      out_->unscheduled_datagrams.emplace_back(network_.now(), datagram);
  }
  if (out_->closed) {
    output.consume(output.size());
    return;
  }
  // A closing link sends all of its output at once, so that it needs no more polling.
  const std::size_t room = closing_ ? output.size() : Pipe::capacity - out_->bytes.size();
  const std::string_view chunk = output.view().substr(0, room);
  if (chunk.empty()) return;
  out_->bytes.append(chunk);
  output.consume(chunk.size());
  std::atomic_ref(network_.traffic.bytes_sent) += chunk.size();
  if (out_->conditions->latency > Duration::zero() || !out_->delayed.empty()) {
    out_->delayed.emplace_back(network_.now() + out_->conditions->latency, chunk.size());
    out_->delayed_size += chunk.size();
  }
}

void VirtualLink::close() {
  closing_ = true;
  flush();
  out_->closed = true;
}

void VirtualLink::abort() {
  output.release();
  if (!end) end = "it was given up";
  out_->closed = true;
}

void VirtualLink::poll() {
  flush();
  schedule_datagrams();
  if (end || closing_ || in_->conditions->held || in_->drops_everything) return;
  for (; !in_->delayed.empty() && in_->delayed.front().first <= network_.now(); in_->delayed.pop_front()) {
    in_->delayed_size -= in_->delayed.front().second;
  }
  for (auto& due = in_->datagrams; !due.empty() && due.begin()->first <= network_.now(); due.erase(due.begin())) {
    network_.traffic.bytes_received += due.begin()->second.size();
    take_datagram(due.begin()->second, network_.now());
  }
  const std::size_t room = input_full() ? 0 : input_limit - input.size();
  if (const std::size_t size = std::min(room, in_->bytes.size() - in_->delayed_size); size > 0) {
    input.append(in_->bytes.view().substr(0, size));
    in_->bytes.consume(size);
    network_.traffic.bytes_received += size;
    last_received_at = network_.now();
  }
  if (in_->closed && in_->bytes.empty()) end = "the other end closed it";
}

}  // namespace mayfly::detail
