#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <cassert>
#include <csignal>
#include <utility>

#include "background.h"
#include "bind_all.h"
#include "mayfly/core/usage_error.h"
#include "network.h"
#include "platform/process.h"
#include "platform/signals.h"
#include "quic/quic.h"
#include "tcp_link.h"
#include "tcp_listener.h"
#include "tls.h"
#include "work_thread.h"

namespace mayfly::detail {
namespace {

using namespace std::chrono_literals;

/// How long the destructor waits for closing links to deliver their last messages.
constexpr Duration longest_shutdown = 250ms;

constexpr std::string_view no_quic = "this Mayfly was built without quic:// (MAYFLY_WITH_QUIC)";

void await_signal(const std::shared_ptr<asio::signal_set>& signals, std::function<void()> on_signal) {
  signals->async_wait(
      [weak = std::weak_ptr(signals), on_signal = std::move(on_signal)](std::error_code error, int /*signal*/) {
        const auto watched = weak.lock();
        if (error || !watched) return;
        on_signal();
        await_signal(watched, on_signal);
      });
}

class SocketNetwork final : public Network {
 public:
  SocketNetwork() = default;
  SocketNetwork(const SocketNetwork&) = delete;
  SocketNetwork& operator=(const SocketNetwork&) = delete;
  ~SocketNetwork() override {
    const TimePoint deadline = std::chrono::steady_clock::now() + longest_shutdown;
    while (closing_links_ > 0 && io_.run_one_until(deadline) > 0) {
    }
  }

  [[nodiscard]] TimePoint now() const override { return std::chrono::steady_clock::now(); }

  Result<Listener> listen(const Url& url, OnAccept on_accept, const Tls* tls) override {
    if (url.is_quic() && !quic_) return Error{ErrorCode::InvalidArgument, std::string(no_quic)};
    if (url.is_quic() && tls == nullptr) return Tls::for_server({}).error();
    try {
      return bind_all(url, [&](const asio::ip::address& address, const Url& wanted) -> Result<Listener> {
        if (url.is_quic()) return quic_->listen(address, wanted, *tls, on_accept);
        const auto listener = std::make_shared<TcpListener>(io_, counters(), on_accept);
        return Listener{{url.scheme, url.host, listener->open({address, wanted.port}, url.is_ipv6_only)}, listener};
      });
    } catch (const std::system_error& error) {
      return Error{ErrorCode::AddressUnavailable,
                   "cannot listen on " + url.to_string() + ": " + error.code().message()};
    }
  }

  std::shared_ptr<Link> connect(const Url& url, const Tls* tls) override {
    assert(tls != nullptr || !url.is_quic());
    if (url.is_quic() && quic_) return quic_->connect(url, *tls);
    auto link = std::make_shared<TcpLink>(io_, counters());
    link->address = url.to_string();
    url.is_quic() ? void(link->end = no_quic) : link->connect(url);
    return link;
  }

  void poll() override {
    if (quic_) quic_->catch_up();
    io_.poll();
  }

  void poll_until(TimePoint deadline) override {
    if (io_.run_one_until(deadline) > 0) io_.poll();
  }

  void wake() override {
    asio::post(io_, [] {});
  }

  Registration watch_signals(std::span<const int> numbers, std::function<void()> on_signal) override {
    auto signals = std::make_shared<asio::signal_set>(io_);
    for (const int number : numbers) {
      std::error_code error;
      signals->add(number, error);
      if (error) misuse({"signal ", std::to_string(number), " cannot be handled"});
    }
    await_signal(signals, std::move(on_signal));
    return std::make_shared<std::pair<Registration, Registration>>(signals, raise_for_console_events(numbers));
  }

  Registration repeat(Duration period, std::function<void()> work) override {
    return repeat_in_background(period, std::move(work));
  }

  [[nodiscard]] WorkQueue* work_queue() override { return &work_thread_; }

 private:
  LinkCounters counters() { return {&traffic, &closing_links_}; }

  Registration fine_timers_ = request_fine_timers();
  int closing_links_ = 0;
  asio::io_context io_{1};
  /// Makes poll_until() sleep when there is no socket.
  asio::executor_work_guard<asio::io_context::executor_type> work_{io_.get_executor()};
  WorkThread work_thread_{io_};
  std::unique_ptr<quic::Transport> quic_ = quic::make_transport(io_, counters(), work_thread_);
};

}  // namespace

std::unique_ptr<Network> make_socket_network() { return std::make_unique<SocketNetwork>(); }

}  // namespace mayfly::detail
