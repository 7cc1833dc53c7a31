#pragma once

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
#include "mayfly/core/result.h"
#include "mayfly/core/time.h"
#include "mayfly/reactive/connection.h"
#include "transport/url.h"

namespace mayfly::detail {

/// A reliable stream of bytes in each direction. It never blocks: bytes move when its Network is polled.
///
/// Between polls, different links may be flushed and closed on different threads.
class Link {
 public:
  virtual ~Link() = default;

  /// Starts sending `output`.
  virtual void flush() = 0;
  /// Call it after consuming input or raising `input_limit`.
  virtual void resume_reading() = 0;
  /// Sends what is left for a short while, and ends the stream.
  virtual void close() = 0;
  [[nodiscard]] virtual std::size_t unsent_bytes() const { return output.size(); }

  [[nodiscard]] bool input_full() const { return input.size() >= input_limit; }

  ByteQueue input;
  ByteQueue output;
  /// Reading stops here, which holds the sender back. One read may overshoot it.
  std::size_t input_limit = std::size_t{64} * 1024;
  TimePoint last_heard{};
  /// Of the other end.
  std::string address;
  bool established = false;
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
  };
  using OnAccept = std::function<void(std::shared_ptr<Link>)>;

  virtual ~Network() = default;

  [[nodiscard]] virtual TimePoint now() const = 0;
  virtual Result<Listener> listen(const Url& url, OnAccept on_accept) = 0;
  /// A failure shows later, as the link's end.
  virtual std::shared_ptr<Link> connect(const Url& url) = 0;

  /// Does the I/O that is ready.
  virtual void poll() = 0;
  /// The same, but first waits for some, until `deadline` at the latest.
  virtual void poll_until(TimePoint deadline) = 0;

  /// `on_signal` is called from a poll.
  virtual Registration watch_signals(std::span<const int> numbers, std::function<void()> on_signal) = 0;
  /// Calls `work` regularly, on another thread if need be, whether or not anybody polls.
  virtual Registration repeat(Duration period, std::function<void()> work) = 0;

  Traffic traffic;
};

std::unique_ptr<Network> make_socket_network();

}  // namespace mayfly::detail
