#pragma once

#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>
#include <asio/steady_timer.hpp>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "mayfly/core/connection.h"

namespace mayfly::detail::quic {

using Endpoint = asio::ip::udp::endpoint;
using Bytes = std::span<const std::uint8_t>;

/// Includes the local address, since a server with several must reply from the one that the client sent to.
struct Route {
  Endpoint local;
  Endpoint remote;

  bool operator==(const Route&) const = default;
};

class UdpSocket : public std::enable_shared_from_this<UdpSocket> {
 public:
  struct Receiver {
    std::function<void(const Route&, Bytes)> on_packet;
    /// Called after each batch of packets. Only a connected socket reports errors.
    std::function<void(std::error_code)> on_idle;
  };

  UdpSocket(asio::io_context& io, Traffic& traffic) : socket_(io), pause_(io), traffic_(traffic) {}

  // These two throw std::system_error.
  void bind(const Endpoint& local, Receiver receiver);
  void connect(const Endpoint& remote, Receiver receiver);
  [[nodiscard]] const Endpoint& local() const { return local_; }

  /// Sends consecutive packets of `packet_size` bytes; the last may be shorter. Packets that the kernel refuses are
  /// dropped, like any other UDP loss. Thread-safe.
  void send(const Route& route, Bytes packets, std::size_t packet_size);

 private:
  void start(Receiver receiver);
  void await_packets();
  void drain();
  std::size_t receive_one(std::span<std::uint8_t> buffer, Route& route, std::error_code& error);
  std::error_code send_together(const Route& route, Bytes packets, std::size_t packet_size);

  asio::ip::udp::socket socket_;
  asio::steady_timer pause_;
  Traffic& traffic_;
  Endpoint local_;
  bool is_connected_ = false;
  Receiver receiver_;
  /// The fatal error of a connected socket. Either a send or a receive may set it.
  std::atomic<int> failure_ = 0;
  std::atomic<bool> can_segment_ = true;
};

}  // namespace mayfly::detail::quic
