#include "tcp_listener.h"

#include <asio/ip/v6_only.hpp>
#include <cerrno>
#include <chrono>
#include <utility>

#include "base/files.h"
#include "socket_options.h"
#include "tcp_link.h"

namespace mayfly::detail {
namespace {

/// Without a pause, a flood of connections would keep a poll from ever returning.
constexpr std::size_t accepts_between_pauses = 32;
constexpr std::chrono::milliseconds pause_between_accepts{10};
/// Trying again at once would spin.
constexpr std::chrono::milliseconds pause_after_failure{100};

bool is_out_of_descriptors(std::error_code error) {
  return error == asio::error::no_descriptors || error.value() == ENFILE;
}

}  // namespace

TcpListener::TcpListener(asio::io_context& io, LinkCounters counters, Network::OnAccept on_accept)
    : io_(io), acceptor_(io), spare_(io), retry_(io), counters_(counters), on_accept_(std::move(on_accept)) {}

std::uint16_t TcpListener::open(const asio::ip::tcp::endpoint& local, bool is_ipv6_only) {
  acceptor_.open(local.protocol());
  close_on_exec(acceptor_.native_handle());
  allow_rebinding(acceptor_.native_handle());
  if (local.address().is_v6()) acceptor_.set_option(asio::ip::v6_only(is_ipv6_only));
  acceptor_.bind(local);
  acceptor_.listen();
  acceptor_.non_blocking(true);
  reserve_descriptor();
  await_connection();
  return acceptor_.local_endpoint().port();
}

void TcpListener::await_connection() {
  acceptor_.async_wait(asio::socket_base::wait_read, [weak = weak_from_this()](std::error_code /*error*/) {
    if (const auto self = weak.lock()) self->accept_waiting();
  });
}

void TcpListener::accept_waiting() {
  std::error_code error = accept_one();
  while (!error && ++accepted_count_ % accepts_between_pauses != 0) error = accept_one();
  if (error == asio::error::would_block || error == asio::error::connection_aborted) {
    await_connection();
  } else {
    accept_after(error ? pause_after_failure : pause_between_accepts);
  }
}

std::error_code TcpListener::accept_one() {
  const auto link = std::make_shared<TcpLink>(io_, counters_);
  std::error_code error;
  acceptor_.accept(link->socket(), error);
  if (is_out_of_descriptors(error)) {
    link->lacks_descriptor = true;
    spare_.close(error);
    acceptor_.accept(link->socket(), error);
  }
  if (!error) {
    close_on_exec(link->socket().native_handle());
    link->start();
    on_accept_(link);
    if (link->lacks_descriptor) link->abort();
  }
  reserve_descriptor();
  return error;
}

void TcpListener::accept_after(Duration pause) {
  retry_.expires_after(pause);
  retry_.async_wait([weak = weak_from_this()](std::error_code /*error*/) {
    if (const auto self = weak.lock()) self->accept_waiting();
  });
}

void TcpListener::reserve_descriptor() {
  if (spare_.is_open()) return;
  std::error_code error;
  spare_.open(acceptor_.local_endpoint(error).protocol(), error);
  if (!error) close_on_exec(spare_.native_handle());
}

}  // namespace mayfly::detail
