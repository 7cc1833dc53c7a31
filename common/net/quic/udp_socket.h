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

/// A server with several addresses must answer from the one that was called.
struct Route {
  Endpoint local;
  Endpoint remote;

  bool operator==(const Route&) const = default;
};

class UdpSocket : public std::enable_shared_from_this<UdpSocket> {
 public:
  struct Receiver {
    std::function<void(const Route&, Bytes)> on_packet;
    /// After the packets that came together. Only a connected socket hears of errors.
    std::function<void(std::error_code)> on_idle;
  };

  UdpSocket(asio::io_context& io, Traffic& traffic) : socket_(io), pause_(io), traffic_(traffic) {}

  // These two throw std::system_error.
  void bind(const Endpoint& local, Receiver receiver);
  void connect(const Endpoint& remote, Receiver receiver);
  [[nodiscard]] const Endpoint& local() const { return local_; }

  /// Sends packets that all have `packet_size` bytes, but for the last, which may have fewer. What the system will not
  /// take is lost, as it could be on the way. Several threads may call it at once.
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
  /// The error that has ended a connected socket. A send may be the one to meet it.
  std::atomic<int> failure_ = 0;
  std::atomic<bool> can_segment_ = true;
};

}  // namespace mayfly::detail::quic
