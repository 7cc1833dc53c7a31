#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "byte_queue.h"
#include "datagram_queue.h"
#include "mayfly/core/time.h"

namespace mayfly::detail {

/// A reliable stream of bytes in each direction. It never blocks: bytes move when its Network is polled.
///
/// Between polls, different links may be flushed and closed on different threads.
class Link {
 public:
  virtual ~Link() = default;

  /// Starts sending `output`, and then `datagram_output`.
  virtual void flush() = 0;
  /// The same after adding to it, which a link may be able to spare.
  virtual void write(std::string_view bytes) {
    output.append(bytes);
    flush();
  }
  /// Call it after consuming input or raising `input_limit`.
  virtual void resume_reading() = 0;
  /// For a link that wraps another: turns a little of what has arrived into `input`, and returns how much it took.
  virtual std::size_t decode() { return 0; }
  /// Sends what is left for a short while, and ends the stream.
  virtual void close() = 0;
  /// Ends it at once. `input` stays, and grows no more.
  virtual void abort() = 0;
  [[nodiscard]] virtual std::size_t unsent_bytes() const { return output.size(); }
  /// With those that have yet to be decoded.
  [[nodiscard]] virtual std::size_t unread_bytes() const { return input.size(); }
  /// Of its queues.
  [[nodiscard]] virtual std::size_t memory() const { return input.capacity() + output.capacity(); }
  virtual void trim() {
    input.trim();
    output.trim();
  }

  /// Whether this end can also send datagrams, which may be lost, repeated or overtaken.
  [[nodiscard]] virtual bool carries_datagrams() const { return false; }

  [[nodiscard]] bool input_full() const { return input.size() >= input_limit; }

  /// If nobody is reading, the oldest make way.
  void take_datagram(std::string_view datagram, TimePoint now) {
    last_received_at = now;
    datagram_input.push(datagram);
    while (datagram_input.byte_count() > std::max(input_limit, 8 * max_datagram_bytes)) datagram_input.pop();
  }

  ByteQueue input;
  ByteQueue output;
  DatagramQueue datagram_input;
  DatagramQueue datagram_output;
  /// Reading stops here, which holds the sender back. One read may overshoot it.
  std::size_t input_limit = std::size_t{64} * 1024;
  TimePoint last_received_at{};
  /// Of the other end.
  std::string address;
  bool established = false;
  /// It has died, and its stream is waiting for another.
  bool is_abandoned = false;
  /// It was accepted only to be told that the process has no file descriptor for it, and ends after OnAccept.
  bool lacks_descriptor = false;
  /// Why no more input will come.
  std::optional<std::string> end;
};

}  // namespace mayfly::detail
