#pragma once

#include <array>
#include <cstring>
#include <utility>

#include "udp_socket.h"

namespace mayfly::detail::quic {

/// The size that QUIC requires every path to carry. Path MTU discovery would gain little: most ticks are smaller.
inline constexpr std::size_t max_packet_bytes = 1200;

/// Batches packets with the same size and route into one system call.
class PacketBatch {
 public:
  explicit PacketBatch(UdpSocket& socket) : socket_(socket) {}

  /// Where to write the next packet.
  [[nodiscard]] std::uint8_t* next() { return bytes_.data() + size_; }

  void add(const Route& route, std::size_t size) {
    if (size_ != 0 && (size > packet_size_ || route != route_)) {
      const std::uint8_t* packet = next();
      send();
      std::memmove(next(), packet, size);
    }
    if (size_ == 0) {
      route_ = route;
      packet_size_ = size;
    }
    size_ += size;
    if (size < packet_size_ || size_ + max_packet_bytes > bytes_.size() || size_ == max_segments * packet_size_) send();
  }

  void send() {
    if (size_ != 0) socket_.send(route_, {bytes_.data(), std::exchange(size_, 0)}, packet_size_);
  }

 private:
  static constexpr std::size_t max_segments = 32;

  UdpSocket& socket_;
  Route route_;
  std::size_t packet_size_ = 0;
  std::size_t size_ = 0;
  std::array<std::uint8_t, max_segments * max_packet_bytes> bytes_;
};

}  // namespace mayfly::detail::quic
