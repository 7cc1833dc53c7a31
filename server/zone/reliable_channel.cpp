#include "reliable_channel.h"

#include <algorithm>
#include <utility>

#include "protocol/byte_io.h"

namespace mayfly::detail {
namespace {

/// NATS takes messages of up to 1 MB by default.
constexpr std::uint64_t max_packet_bytes = std::uint64_t{256} << 10U;
constexpr std::uint64_t window_bytes = std::uint64_t{4} << 20U;
constexpr int max_doublings = 2;

}  // namespace

void ReliableChannel::send(std::string_view message) {
  ByteWriter size;
  size.varint(message.size());
  output_.append(size.view()).append(message);
}

void ReliableChannel::flush(TimePoint now, bool may_acknowledge, const std::function<void(zone::Packet&)>& emit) {
  if (sent_ > acknowledged_ && now >= resend_at_) {
    sent_ = acknowledged_;
    timeouts_ = std::min(timeouts_ + 1, max_doublings);
  }
  if (sent_ == acknowledged_) resend_at_ = now + resend_after_ * (1 << timeouts_);
  const std::uint64_t limit = std::min(end(), acknowledged_ + window_bytes);
  while (sent_ < limit || has_gap_ || (may_acknowledge && owes_acknowledgement_)) {
    const std::uint64_t size = std::min(limit - sent_, max_packet_bytes);
    zone::Packet packet;
    packet.set_offset(sent_);
    packet.set_bytes(output_.data() + (sent_ - output_offset_), size);
    packet.set_received(received_);
    packet.set_wants_resend(std::exchange(has_gap_, false));
    sent_ += size;
    owes_acknowledgement_ = false;
    emit(packet);
  }
}

void ReliableChannel::receive(const zone::Packet& packet, TimePoint now) {
  note_acknowledgement(packet, now);
  const std::string& bytes = packet.bytes();
  owes_acknowledgement_ = owes_acknowledgement_ || !bytes.empty();
  if (packet.offset() > received_) {
    has_gap_ = !bytes.empty();
  } else if (const std::uint64_t known = received_ - packet.offset(); known < bytes.size()) {
    input_.erase(0, std::exchange(read_, 0));
    input_.append(bytes, known);
    received_ += bytes.size() - known;
  }
}

void ReliableChannel::note_acknowledgement(const zone::Packet& packet, TimePoint now) {
  if (packet.received() > acknowledged_ && packet.received() <= end()) {
    acknowledged_ = packet.received();
    sent_ = std::max(sent_, acknowledged_);
    resend_at_ = now + resend_after_;
    timeouts_ = 0;
    if (const std::uint64_t spent = acknowledged_ - output_offset_; spent >= output_.size() / 2) {
      output_.erase(0, spent);
      output_offset_ = acknowledged_;
    }
  }
  if (packet.wants_resend() && packet.received() == acknowledged_ &&
      std::exchange(resent_from_, acknowledged_) != acknowledged_)
    sent_ = acknowledged_;
}

std::optional<std::string_view> ReliableChannel::next_message() {
  ByteReader reader(std::string_view(input_).substr(read_));
  const std::string_view message = reader.bytes(reader.varint());
  if (!reader.ok()) return std::nullopt;
  read_ = static_cast<std::size_t>(message.data() - input_.data()) + message.size();
  return message;
}

}  // namespace mayfly::detail
