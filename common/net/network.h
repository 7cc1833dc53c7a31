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

namespace mayfly::detail {

class Tls;

/// Closing a socket with unread input resets it, which can discard the goodbye that says why. So a closing link goes
/// on reading until the other end has closed too, for this long at most.
inline constexpr Duration longest_linger = std::chrono::seconds{5};

inline constexpr std::array stop_signals{SIGINT, SIGTERM};

/// All of one peer's I/O and its time, so that tests can replace both. Nothing in it is thread-safe but now().
class Network : public Clock {
 public:
  struct Listener {
    /// With the port that was chosen, if 0 was asked for.
    Url url;
    Registration registration;
    /// For quic://: the certificate for the connections that come from now on. A failure changes nothing.
    std::function<Result<>(const Tls&)> replace_tls{};
  };
  using OnAccept = std::function<void(std::shared_ptr<Link>)>;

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
