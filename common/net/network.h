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

#include "base/link.h"
#include "base/registration.h"
#include "mayfly/core/clock.h"
#include "mayfly/core/connection.h"
#include "mayfly/core/result.h"
#include "mayfly/core/time.h"
#include "url.h"
#include "work_queue.h"

namespace mayfly::detail {

class Tls;

/// Closing a socket with unread input resets the connection, which can discard the Goodbye with the disconnect reason.
/// So a closing link keeps reading until the other end closes too, or until this timeout.
inline constexpr Duration longest_linger = std::chrono::seconds{5};

inline constexpr std::array stop_signals{SIGINT, SIGTERM};

/// One peer's I/O and clock, behind an interface so that tests can replace both. Only now() and wake() are thread-safe.
class Network : public Clock {
 public:
  struct Listener {
    /// Holds the actual port, if port 0 was requested.
    Url url;
    Registration registration;
    /// For quic://: replaces the certificate for new connections. On failure the old one stays in use.
    std::function<Result<>(const Tls&)> replace_tls{};
  };
  using OnAccept = std::function<void(std::shared_ptr<Link>)>;

  /// True if now() is simulated, and so does not advance while the program waits for something else.
  [[nodiscard]] virtual bool has_virtual_time() const { return false; }
  // `tls` is only for quic://, which has encryption built in. The caller wraps a plain link in TLS or WebSocket.
  virtual Result<Listener> listen(const Url& url, OnAccept on_accept, const Tls* tls = nullptr) = 0;
  /// A failure is reported later, in Link::end.
  virtual std::shared_ptr<Link> connect(const Url& url, const Tls* tls = nullptr) = 0;

  /// Does the I/O that is ready.
  virtual void poll() = 0;
  /// Like poll(), but first waits until some I/O is ready or `deadline` passes.
  virtual void poll_until(TimePoint deadline) = 0;

  /// Makes a poll_until() in progress return, or else the next one. Thread-safe.
  virtual void wake() {}

  /// `on_signal` is called from poll() or poll_until().
  virtual Registration watch_signals(std::span<const int> numbers, std::function<void()> on_signal) = 0;
  /// Calls `work` periodically, even while nothing polls. It may run on another thread.
  virtual Registration repeat(Duration period, std::function<void()> work) = 0;
  /// Null if all work must stay on the polling thread, as it must on virtual time.
  [[nodiscard]] virtual WorkQueue* work_queue() { return nullptr; }

  [[nodiscard]] virtual Traffic total_traffic() const { return traffic; }

  /// Counts only the links that this network created itself. See total_traffic().
  Traffic traffic;
};

std::unique_ptr<Network> make_socket_network();

}  // namespace mayfly::detail
