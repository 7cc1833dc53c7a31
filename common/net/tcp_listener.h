#pragma once

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>
#include <cstdint>
#include <memory>

#include "link_counters.h"
#include "network.h"

namespace mayfly::detail {

/// Accepts connections until it is destroyed.
class TcpListener : public std::enable_shared_from_this<TcpListener> {
 public:
  TcpListener(asio::io_context& io, LinkCounters counters, Network::OnAccept on_accept);

  /// Returns the bound port. Throws std::system_error on failure.
  std::uint16_t open(const asio::ip::tcp::endpoint& local, bool is_ipv6_only);

 private:
  void await_connection();
  void accept_waiting();
  std::error_code accept_one();
  void accept_after(Duration pause);
  void reserve_descriptor();

  asio::io_context& io_;
  asio::ip::tcp::acceptor acceptor_;
  /// A reserved descriptor. It is closed when the process runs out, so that a client can be accepted and refused
  /// instead of waiting in the kernel's backlog.
  asio::ip::tcp::socket spare_;
  asio::steady_timer retry_;
  LinkCounters counters_;
  Network::OnAccept on_accept_;
  std::size_t accepted_count_ = 0;
};

}  // namespace mayfly::detail
