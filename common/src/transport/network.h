#pragma once

#include <algorithm>
#include <array>
#include <csignal>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/byte_queue.h"
#include "core/datagram_queue.h"
#include "mayfly/core/result.h"
#include "mayfly/core/time.h"
#include "mayfly/reactive/connection.h"
#include "transport/url.h"

namespace mayfly::detail {

class Tls;

/// Closing a socket with unread input resets it, which can discard the goodbye that says why. So a closing link goes
/// on reading until the other end has closed too, for this long at most.
inline constexpr Duration longest_linger = std::chrono::seconds{5};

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

inline constexpr std::array stop_signals{SIGINT, SIGTERM};

/// Ends something when it is destroyed.
using Registration = std::shared_ptr<void>;

/// All of one peer's I/O and its time, so that tests can replace both. Nothing in it is thread-safe but now().
class Network {
 public:
  struct Listener {
    /// With the port that was chosen, if 0 was asked for.
    Url url;
    Registration registration;
    /// For quic://: the certificate for the connections that come from now on. A failure changes nothing.
    std::function<Result<>(const Tls&)> replace_tls{};
  };
  using OnAccept = std::function<void(std::shared_ptr<Link>)>;

  virtual ~Network() = default;

  [[nodiscard]] virtual TimePoint now() const = 0;
  /// Whether now() stands still while the program waits for anything else.
  [[nodiscard]] virtual bool has_virtual_time() const { return false; }
  // `tls` is for quic://, which encrypts by itself. A link for tls:// is plain, and has yet to be wrapped.
  virtual Result<Listener> listen(const Url& url, OnAccept on_accept, const Tls* tls = nullptr) = 0;
  /// A failure shows later, as the link's end.
  virtual std::shared_ptr<Link> connect(const Url& url, const Tls* tls = nullptr) = 0;

  /// Does the I/O that is ready.
  virtual void poll() = 0;
  /// The same, but first waits for some, until `deadline` at the latest.
  virtual void poll_until(TimePoint deadline) = 0;

  /// `on_signal` is called from a poll.
  virtual Registration watch_signals(std::span<const int> numbers, std::function<void()> on_signal) = 0;
  /// Calls `work` regularly, on another thread if need be, whether or not anybody polls.
  virtual Registration repeat(Duration period, std::function<void()> work) = 0;

  [[nodiscard]] virtual Traffic total_traffic() const { return traffic; }

  /// Its own links count here.
  Traffic traffic;
};

std::unique_ptr<Network> make_socket_network();

}  // namespace mayfly::detail
