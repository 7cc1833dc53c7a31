#include "virtual_link.h"

#include <algorithm>
#include <atomic>

namespace mayfly::detail {

void VirtualLink::flush() {
  if (out_->closed) {
    output.consume(output.size());
    return;
  }
  // The rest of a closing link's output goes at once, so that no one has to keep polling it.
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

void VirtualLink::poll() {
  flush();
  if (end || closing_ || in_->conditions->held) return;
  for (; !in_->delayed.empty() && in_->delayed.front().first <= network_.now(); in_->delayed.pop_front()) {
    in_->delayed_size -= in_->delayed.front().second;
  }
  const std::size_t room = input_full() ? 0 : input_limit - input.size();
  if (const std::size_t size = std::min(room, in_->bytes.size() - in_->delayed_size); size > 0) {
    input.append(in_->bytes.view().substr(0, size));
    in_->bytes.consume(size);
    network_.traffic.bytes_received += size;
    last_heard = network_.now();
  }
  if (in_->closed && in_->bytes.empty()) end = "the other end closed it";
}

}  // namespace mayfly::detail
