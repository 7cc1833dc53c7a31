#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "byte_queue.h"
#include "datagram_queue.h"
#include "mayfly/core/time.h"

namespace mayfly::detail {

struct PacketCounts {
  std::uint64_t sent = 0;
  std::uint64_t lost = 0;
};

/// A reliable stream of bytes in each direction. It never blocks: bytes move when its Network is polled.
///
/// Between polls, different links may be used on different threads.
class Link {
 public:
  virtual ~Link() = default;

  /// Starts sending `output`, and then `datagram_output`.
  virtual void flush() = 0;
  /// Appends to `output` and flushes. An override may send directly and skip the copy.
  virtual void write(std::string_view bytes) {
    output.append(bytes);
    flush();
  }
  /// Call it after consuming input or raising `input_limit`.
  virtual void resume_reading() = 0;
  /// For a link that wraps another, such as TLS: decodes some of the raw input into `input`. Returns the bytes
  /// consumed.
  virtual std::size_t decode() { return 0; }
  /// Closes gracefully, trying for a short while to send the remaining output.
  virtual void close() = 0;
  /// Closes at once. What is already in `input` stays readable.
  virtual void abort() = 0;
  [[nodiscard]] virtual std::size_t unsent_bytes() const { return output.size(); }
  /// Includes bytes that are not yet decoded.
  [[nodiscard]] virtual std::size_t unread_bytes() const { return input.size(); }
  /// The capacity of the link's buffers.
  [[nodiscard]] virtual std::size_t memory() const { return input.capacity() + output.capacity(); }
  virtual void trim() {
    input.trim();
    output.trim();
  }

  /// Whether this end can also send datagrams, which may be lost, duplicated or reordered.
  [[nodiscard]] virtual bool carries_datagrams() const { return false; }

  /// The totals so far, of all packets or a sample of them. Call it only a few times a second.
  virtual PacketCounts count_packets() { return {}; }

  [[nodiscard]] bool input_full() const { return input.size() >= input_limit; }

  /// Queues a received datagram, dropping the oldest if the queue is full.
  void take_datagram(std::string_view datagram, TimePoint now) {
    last_received_at = now;
    datagram_input.push(datagram);
    while (datagram_input.byte_count() > std::max(input_limit, 8 * max_datagram_bytes)) datagram_input.pop();
  }

  ByteQueue input;
  ByteQueue output;
  DatagramQueue datagram_input;
  DatagramQueue datagram_output;
  /// Reading pauses when `input` reaches this size, which applies backpressure. One read may overshoot it.
  std::size_t input_limit = std::size_t{64} * 1024;
  TimePoint last_received_at{};
  /// The remote address.
  std::string address;
  bool established = false;
  /// The link is dead, and its stream is waiting to resume on a new one.
  bool is_abandoned = false;
  /// The process is out of file descriptors. The link was accepted only to be refused, and closes after OnAccept.
  bool lacks_descriptor = false;
  /// Set when no more input will arrive, to the reason.
  std::optional<std::string> end;
};

}  // namespace mayfly::detail
