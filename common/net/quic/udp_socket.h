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
#include "mayfly/core/time.h"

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
  UdpSocket(const UdpSocket&) = delete;
  UdpSocket& operator=(const UdpSocket&) = delete;
  ~UdpSocket();

  // These two throw std::system_error.
  void bind(const Endpoint& local, bool is_ipv6_only, Receiver receiver);
  void connect(const Endpoint& remote, Receiver receiver);
  /// Do not call it from the receiver.
  void set_receiver(Receiver receiver) { receiver_ = std::move(receiver); }
  [[nodiscard]] const Endpoint& local() const { return local_; }

  /// Sends consecutive packets of `packet_size` bytes; the last may be shorter. Packets that the kernel refuses are
  /// dropped, like any other UDP loss. Thread-safe.
  void send(const Route& route, Bytes packets, std::size_t packet_size);

  /// After reading, leaves packets in the kernel for up to this long, so that one wake-up handles many of them.
  void set_read_interval(Duration interval) { read_interval_ = interval; }
  /// Reads the packets that the read interval is holding back.
  void catch_up();

 private:
  struct Received {
    std::size_t count = 0;
    /// `would_block` if no packet is left.
    std::error_code error{};
  };

  void start(Receiver receiver);
  void await_packets();
  void drain();
  /// Returns false on failure.
  bool watch();
  void stop_watching();
  void drain_after(Duration pause);
  Received receive_all();
  /// Makes one system call, and gives its packets to the receiver.
  Received receive_some();
  void deliver(const Route& route, Bytes packet);
  /// Has the receiver told of an error that a connected socket cannot recover from.
  void note_send_error(std::error_code error);
  std::error_code send_together(const Route& route, Bytes packets, std::size_t packet_size);

  /// Closed while `descriptor_` is not being watched.
  asio::ip::udp::socket socket_;
  int descriptor_ = -1;
  asio::steady_timer pause_;
  Traffic& traffic_;
  Endpoint local_;
  bool is_connected_ = false;
  Receiver receiver_;
  Duration read_interval_{};
  TimePoint drained_at_{};
  bool is_holding_back_ = false;
  /// The fatal error of a connected socket. Either a send or a receive may set it.
  std::atomic<int> failure_ = 0;
  std::atomic<bool> can_segment_ = true;
};

}  // namespace mayfly::detail::quic
