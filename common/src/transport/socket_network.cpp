#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <cassert>
#include <csignal>
#include <utility>

#include "mayfly/core/usage_error.h"
#include "transport/background.h"
#include "transport/network.h"
#include "transport/quic/quic.h"
#include "transport/tcp_link.h"
#include "transport/tls.h"

namespace mayfly::detail {
namespace {

using asio::ip::tcp;
using namespace std::chrono_literals;

/// How long a peer that is being destroyed waits for its goodbyes to be taken.
constexpr Duration longest_farewell = 250ms;

constexpr std::size_t accepts_between_pauses = 32;

constexpr std::string_view no_quic = "this Mayfly was built without quic:// (MAYFLY_WITH_QUIC)";

class TcpListener : public std::enable_shared_from_this<TcpListener> {
 public:
  TcpListener(asio::io_context& io, LinkCounters counters, Network::OnAccept on_accept)
      : io_(io), acceptor_(io), retry_(io), counters_(counters), on_accept_(std::move(on_accept)) {}

  /// Returns the port, and throws std::system_error.
  std::uint16_t open(const Url& url) {
    const tcp::endpoint endpoint = *tcp::resolver(io_).resolve(url.host, std::to_string(url.port)).begin();
    acceptor_ = tcp::acceptor(io_, endpoint, /*reuse_addr=*/true);
    accept();
    return acceptor_.local_endpoint().port();
  }

 private:
  void accept() {
    auto link = std::make_shared<TcpLink>(io_, counters_);
    acceptor_.async_accept(link->socket(), [weak = weak_from_this(), link](std::error_code error) {
      const auto self = weak.lock();
      if (!self) return;
      if (error) {
        // Trying again at once would spin while the process is out of descriptors.
        self->accept_after(100ms);
        return;
      }
      link->start();
      self->on_accept_(link);
      // Without a pause, a flood of connections would keep a poll from ever returning.
      ++self->accepted_count_ % accepts_between_pauses != 0 ? self->accept() : self->accept_after(10ms);
    });
  }

  void accept_after(Duration pause) {
    retry_.expires_after(pause);
    retry_.async_wait([weak = weak_from_this()](std::error_code /*error*/) {
      if (const auto self = weak.lock()) self->accept();
    });
  }

  asio::io_context& io_;
  tcp::acceptor acceptor_;
  asio::steady_timer retry_;
  LinkCounters counters_;
  Network::OnAccept on_accept_;
  std::size_t accepted_count_ = 0;
};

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
    const TimePoint deadline = std::chrono::steady_clock::now() + longest_farewell;
    while (closing_links_ > 0 && io_.run_one_until(deadline) > 0) {
    }
  }

  [[nodiscard]] TimePoint now() const override { return std::chrono::steady_clock::now(); }

  Result<Listener> listen(const Url& url, OnAccept on_accept, const Tls* tls) override {
    if (url.is_quic() && !quic_) return Error{ErrorCode::InvalidArgument, std::string(no_quic)};
    if (url.is_quic() && tls == nullptr) return Tls::for_server({}).error();
    try {
      if (url.is_quic()) return quic_->listen(url, *tls, std::move(on_accept));
      const auto listener = std::make_shared<TcpListener>(io_, counters(), std::move(on_accept));
      return Listener{{url.scheme, url.host, listener->open(url)}, listener};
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

  void poll() override { io_.poll(); }

  void poll_until(TimePoint deadline) override {
    if (io_.run_one_until(deadline) > 0) io_.poll();
  }

  Registration watch_signals(std::span<const int> numbers, std::function<void()> on_signal) override {
    auto signals = std::make_shared<asio::signal_set>(io_);
    for (const int number : numbers) {
      std::error_code error;
      signals->add(number, error);
      if (error) misuse({"signal ", std::to_string(number), " cannot be handled"});
    }
    await_signal(signals, std::move(on_signal));
    return signals;
  }

  Registration repeat(Duration period, std::function<void()> work) override {
    return repeat_in_background(period, std::move(work));
  }

 private:
  LinkCounters counters() { return {&traffic, &closing_links_}; }

  int closing_links_ = 0;
  asio::io_context io_{1};
  /// Makes poll_until() sleep when there is no socket.
  asio::executor_work_guard<asio::io_context::executor_type> work_{io_.get_executor()};
  std::unique_ptr<quic::Transport> quic_ = quic::make_transport(io_, counters());
};

}  // namespace

std::unique_ptr<Network> make_socket_network() { return std::make_unique<SocketNetwork>(); }

}  // namespace mayfly::detail
