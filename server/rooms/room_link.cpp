#include "room_link.h"

#include <algorithm>

#include "protocol/message_stream.h"

namespace mayfly::detail {

RoomLink::RoomLink(std::shared_ptr<Link> inner, std::shared_ptr<PollLock> lock)
    : lock_(std::move(lock)), inner_(std::move(inner)), carries_datagrams_(inner_->carries_datagrams()) {
  address = inner_->address;
  established = true;
}

RoomLink::~RoomLink() {
  with_inner([](Link& inner) { inner.close(); });
  const std::shared_lock lock(*lock_);
  inner_.reset();
}

template <class Use>
void RoomLink::with_inner(Use use) {
  const std::shared_lock lock(*lock_);
  if (!inner_) return;
  use(*inner_);
  inner_unsent_bytes_ = inner_->unsent_bytes();
}

void RoomLink::take_input() {
  if (!inner_) {
    end = "the room was given up";
    return;
  }
  // TLS learns of the socket's end only by decoding. Records are left to decode(), whose caller limits their rate.
  if (inner_->unread_bytes() == inner_->input.size()) inner_->decode();
  if (const std::string_view bytes = inner_->input.view(); !bytes.empty()) {
    traffic_.bytes_received += bytes.size();
    input.append(bytes);
    inner_->input.consume(bytes.size());
  }
  while (!inner_->datagram_input.empty()) take_datagram(inner_->datagram_input.pop(), inner_->last_received_at);
  inner_->input_limit = input_limit - std::min(input_limit, input.size());
  inner_->resume_reading();
  if (pass_datagrams()) inner_->flush();
  last_received_at = std::max(last_received_at, inner_->last_received_at);
  if (inner_->end) end = inner_->end;
  undecoded_bytes_ = inner_->unread_bytes();
  inner_unsent_bytes_ = inner_->unsent_bytes();
  inner_memory_ = inner_->memory();
}

// A congested link holds its datagrams back. The next ones then stay here, where they keep the room from making more.
bool RoomLink::pass_datagrams() {
  if (datagram_output.empty() || !inner_->datagram_output.empty()) return false;
  traffic_.bytes_sent += datagram_output.byte_count();
  std::swap(inner_->datagram_output, datagram_output);
  return true;
}

void RoomLink::revoke(const Disconnected& why, const Clock& clock) {
  if (!inner_) return;
  MessageStream stream(std::move(inner_), clock, longest_timeout);
  stream.continue_conversation(has_written_);
  stream.close(why);
}

void RoomLink::write(std::string_view bytes) {
  if (!output.empty()) {
    output.append(bytes);
    bytes = output.view();
  }
  traffic_.bytes_sent += bytes.size();
  with_inner([&](Link& inner) {
    has_written_ = has_written_ || !bytes.empty();
    pass_datagrams();
    bytes.empty() ? inner.flush() : inner.write(bytes);
  });
  output.consume(output.size());
}

std::size_t RoomLink::decode() {
  std::size_t taken = 0;
  if (undecoded_bytes_ == 0) return taken;
  with_inner([&](Link& inner) {
    inner.input_limit = input_limit - std::min(input_limit, input.size());
    taken = inner.decode();
    take_input();
  });
  return taken;
}

void RoomLink::close() {
  flush();
  with_inner([](Link& inner) {
    inner.close();
    inner.input.release();
  });
}

void RoomLink::abort() {
  output.release();
  undecoded_bytes_ = 0;
  if (!end) end = "it was given up";
  with_inner([](Link& inner) {
    inner.abort();
    inner.input.release();
  });
}

void RoomLink::trim() {
  Link::trim();
  with_inner([](Link& inner) { inner.trim(); });
}

PacketCounts RoomLink::count_packets() {
  PacketCounts counts;
  with_inner([&counts](Link& inner) { counts = inner.count_packets(); });
  return counts;
}

}  // namespace mayfly::detail
