#include "transport/message_stream.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/printable.h"
#include "mayfly/core/usage_error.h"
#include "mayfly/wire.pb.h"

namespace mayfly::detail {
namespace {

using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;
using std::chrono::milliseconds;

/// Opens the stream in each direction, so that another protocol is turned away at its first byte.
constexpr std::string_view preamble = "MFLY";
/// The kind, and the body's length as a varint.
constexpr std::size_t max_header_bytes = 1 + 10;
constexpr int heartbeats_per_timeout = 4;

}  // namespace

Duration checked_timeout(Duration timeout) {
  if (timeout < shortest_timeout || timeout > longest_timeout) misuse({"timeout must be from 500 ms to 24 hours"});
  return timeout;
}

MessageStream::MessageStream(std::shared_ptr<Link> link, const Network& network, Duration timeout)
    : link_(std::move(link)),
      network_(network),
      timeout_(timeout),
      heartbeat_period_(timeout / heartbeats_per_timeout),
      last_sent_(network.now()) {
  link_->last_heard = last_sent_;
}

void MessageStream::set_limits(std::size_t message_bytes, std::size_t unread_bytes) {
  max_message_bytes_ = message_bytes;
  link_->input_limit = max_unread_bytes_ = unread_bytes;
}

void MessageStream::set_remote_timeout(std::uint32_t milliseconds) {
  const Duration timeout = std::chrono::milliseconds{milliseconds};
  heartbeat_period_ = std::clamp(timeout, shortest_timeout, timeout_) / heartbeats_per_timeout;
}

std::uint32_t MessageStream::timeout_ms() const {
  return static_cast<std::uint32_t>(std::chrono::floor<milliseconds>(timeout_).count());
}

void MessageStream::send(MessageKind kind, std::initializer_list<std::string_view> parts) {
  if (end_) return;
  if (!std::exchange(preamble_sent_, true)) link_->output.append(preamble);

  std::size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  std::array<std::uint8_t, max_header_bytes> header{static_cast<std::uint8_t>(kind)};
  const std::uint8_t* header_end = CodedOutputStream::WriteVarint64ToArray(size, &header[1]);
  link_->output.append({reinterpret_cast<const char*>(header.data()), reinterpret_cast<const char*>(header_end)});
  for (const std::string_view part : parts) link_->output.append(part);
  traffic_.bytes_sent += static_cast<std::size_t>(header_end - header.data()) + size;
  link_->flush();
  last_sent_ = network_.now();
}

std::optional<WireMessage> MessageStream::receive() {
  while (!end_) {
    const std::optional<WireMessage> message = skip_preamble() ? take_message() : std::nullopt;
    if (!message) break;
    if (message->kind == MessageKind::Goodbye) {
      hear_goodbye(*message);
    } else if (message->kind != MessageKind::Heartbeat) {
      return message;
    }
  }
  if (!end_) notice_dead_link();
  link_->resume_reading();
  return std::nullopt;
}

void MessageStream::keep_alive(TimePoint now) {
  // Silence proves nothing while this end is the one that has stopped reading.
  if (link_->input_full()) link_->last_heard = now;
  if (now - link_->last_heard >= timeout_ && !link_->end) timed_out_ = true;
  if (preamble_sent_ && !timed_out_ && link_->output.empty() && now - last_sent_ >= heartbeat_period_) {
    send(MessageKind::Heartbeat, {});
  }
}

void MessageStream::close(DisconnectReason reason, const std::string& message) {
  if (end_) return;
  wire::Goodbye goodbye;
  goodbye.set_reason(static_cast<std::uint32_t>(reason));
  goodbye.set_message(message);
  send(MessageKind::Goodbye, {goodbye.SerializeAsString()});
  end_ = {reason, message};
  link_->close();
}

bool MessageStream::skip_preamble() {
  if (preamble_seen_) return true;
  const std::string_view start = link_->input.view().substr(0, preamble.size());
  if (!preamble.starts_with(start)) {
    close(DisconnectReason::ProtocolError, "the other end does not speak Mayfly's protocol");
  } else if (start == preamble) {
    link_->input.consume(preamble.size());
    preamble_seen_ = true;
  }
  return preamble_seen_;
}

std::optional<WireMessage> MessageStream::take_message() {
  const std::string_view input = link_->input.view();
  if (input.empty()) return std::nullopt;
  const auto kind = static_cast<MessageKind>(input[0]);
  const std::string_view length = input.substr(1, max_header_bytes - 1);
  CodedInputStream reader(reinterpret_cast<const std::uint8_t*>(length.data()), static_cast<int>(length.size()));
  std::uint64_t size = 0;
  const bool has_size = reader.ReadVarint64(&size);

  if (kind < MessageKind::Heartbeat || kind > MessageKind::Pulse || (!has_size && input.size() >= max_header_bytes)) {
    close(DisconnectReason::ProtocolError, "a message has a malformed header");
  } else if (has_size && size > max_message_bytes_) {
    close(DisconnectReason::LimitExceeded,
          "a message of " + std::to_string(size) + " bytes is over the limit of " + std::to_string(max_message_bytes_));
  }
  if (end_ || !has_size) return std::nullopt;

  const std::size_t header_size = 1 + static_cast<std::size_t>(reader.CurrentPosition());
  const std::size_t total_size = header_size + size;
  const bool complete = input.size() >= total_size;
  link_->input_limit = std::max(max_unread_bytes_, complete ? 0 : total_size);
  if (!complete) return std::nullopt;
  link_->input.consume(total_size);
  traffic_.bytes_received += total_size;
  return WireMessage{kind, input.substr(header_size, size)};
}

void MessageStream::hear_goodbye(const WireMessage& message) {
  wire::Goodbye goodbye;
  const bool understood = message.parse(MessageKind::Goodbye, goodbye) &&
                          goodbye.reason() <= static_cast<std::uint32_t>(DisconnectReason::Replaced);
  end_ = {understood ? static_cast<DisconnectReason>(goodbye.reason()) : DisconnectReason::LinkLost,
          printable(goodbye.message())};
  link_->close();
}

void MessageStream::notice_dead_link() {
  if (!timed_out_ && !link_->end) return;
  const std::string cause = timed_out_ ? "nothing was heard for " + std::to_string(timeout_ms()) + " ms" : *link_->end;
  if (!link_->established) {
    close(DisconnectReason::ConnectFailed, cause);
  } else {
    close(timed_out_ ? DisconnectReason::TimedOut : DisconnectReason::LinkLost, cause);
  }
}

}  // namespace mayfly::detail
