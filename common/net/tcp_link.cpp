#include "tcp_link.h"

#include <atomic>
#include <utility>

#include "base/files.h"
#include "local_address_watch.h"
#include "tcp_counts.h"

namespace mayfly::detail {
namespace {

using asio::ip::tcp;

/// A closing link reads no more than this, since a sender that never pauses would keep a poll from returning.
constexpr std::size_t max_discarded_bytes = std::size_t{1} << 20U;
constexpr std::size_t max_read_bytes = std::size_t{16} * 1024;

}  // namespace

TcpLink::TcpLink(asio::io_context& io, LinkCounters counters)
    : io_(io), socket_(io), linger_(io), counters_(counters) {}

void TcpLink::connect(const Url& url) {
  const auto attempt = [this, port = url.port](const asio::ip::address& host, OnFailure on_failure) {
    return connect_to({host, port}, std::move(on_failure));
  };
  race_ = race_addresses(io_, url.host, attempt, [this](std::error_code error) { finish(error); });
}

Registration TcpLink::connect_to(const tcp::endpoint& remote, OnFailure on_failure) {
  const auto socket = std::make_shared<tcp::socket>(io_);
  socket->async_connect(
      remote, [this, weak = std::weak_ptr(socket), on_failure = std::move(on_failure)](std::error_code error) {
        // The link owns the race, which owns the socket.
        const std::shared_ptr<tcp::socket> connected = weak.lock();
        if (connected) error ? on_failure(error) : adopt(std::move(*connected));
      });
  if (socket->is_open()) close_on_exec(socket->native_handle());
  return socket;
}

void TcpLink::adopt(tcp::socket socket) {
  socket_ = std::move(socket);
  race_.reset();
  std::error_code ignored;
  address_watch_ = watch_local_address(io_, *this, socket_.local_endpoint(ignored).address(),
                                       socket_.remote_endpoint(ignored).address(), [this] {
                                         end = local_address_gone;
                                         abort();
                                       });
  start();
}

PacketCounts TcpLink::count_packets() { return count_tcp_packets(static_cast<int>(socket_.native_handle())); }

void TcpLink::start() {
  std::error_code error;
  const tcp::endpoint remote = socket_.remote_endpoint(error);
  if (address.empty()) address = Url{"tcp", remote.address().to_string(), remote.port()}.to_string();
  // A tick is sent in one write, so Nagle's algorithm would only add latency.
  if (!error) socket_.set_option(tcp::no_delay(true), error);
  if (!error) socket_.non_blocking(true, error);
  if (error) {
    finish(error);
    return;
  }
  established = true;
  last_received_at = std::chrono::steady_clock::now();
  resume_reading();
  flush();
}

void TcpLink::flush() {
  if (!established || waiting_to_write_) return;
  std::error_code error;
  while (!output.empty() && !error) {
    const std::size_t sent = socket_.write_some(asio::buffer(output.view()), error);
    output.consume(sent);
    std::atomic_ref(counters_.traffic->bytes_sent) += sent;
  }
  if (error == asio::error::would_block) {
    waiting_to_write_ = true;
    socket_.async_wait(tcp::socket::wait_write, [self = shared_from_this()](std::error_code /*error*/) {
      self->waiting_to_write_ = false;
      self->flush();
    });
    return;
  }
  // Write errors are ignored. The read side reports a broken link, after delivering the data that came before.
  output.consume(output.size());
  if (closing_) socket_.shutdown(tcp::socket::shutdown_send, error);
}

void TcpLink::write(std::string_view bytes) {
  if (established && output.empty()) {
    // An error is left to flush(), which will get it again.
    std::error_code error;
    const std::size_t sent = socket_.write_some(asio::buffer(bytes), error);
    std::atomic_ref(counters_.traffic->bytes_sent) += sent;
    bytes.remove_prefix(sent);
  }
  if (!bytes.empty()) Link::write(bytes);
}

void TcpLink::resume_reading() {
  if (!established || end || reading_ || (input_full() && !closing_)) return;
  reading_ = true;
  socket_.async_read_some(
      asio::buffer(read_buffer_),
      [self = shared_from_this()](std::error_code error, std::size_t size) { self->on_read(error, size); });
}

void TcpLink::close() {
  if (end || closing_) return;
  if (!established) {
    finish(asio::error::operation_aborted);
    return;
  }
  closing_ = true;
  ++std::atomic_ref(*counters_.closing_links);
  linger_.expires_after(longest_linger);
  linger_.async_wait([self = shared_from_this()](std::error_code /*error*/) { self->finish(asio::error::timed_out); });
  flush();
  resume_reading();
}

void TcpLink::abort() {
  output.release();
  finish(asio::error::operation_aborted);
}

void TcpLink::on_read(std::error_code error, std::size_t size) {
  reading_ = false;
  if (error || end) {
    finish(error);
    return;
  }
  counters_.traffic->bytes_received += size;
  last_received_at = std::chrono::steady_clock::now();
  if (closing_) {
    discarded_bytes_ += size;
  } else {
    input.append({read_buffer_.data(), size});
  }
  if (size == read_buffer_.size() && size < max_read_bytes) read_buffer_.resize(4 * size);
  if (discarded_bytes_ > max_discarded_bytes) finish(asio::error::connection_aborted);
  resume_reading();
}

void TcpLink::finish(std::error_code error) {
  if (!end) end = error == asio::error::eof ? "the other end closed it" : error.message();
  if (std::exchange(closing_, false)) --std::atomic_ref(*counters_.closing_links);
  race_.reset();
  address_watch_.reset();
  linger_.cancel();
  socket_.close(error);
}

}  // namespace mayfly::detail
