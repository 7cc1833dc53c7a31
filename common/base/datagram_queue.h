#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "byte_queue.h"

namespace mayfly::detail {

/// The largest payload that fits in a 1,200-byte QUIC packet, along with its headers and an acknowledgement.
inline constexpr std::size_t max_datagram_bytes = 1120;

/// A FIFO of short messages, stored in one buffer to avoid an allocation per message.
class DatagramQueue {
 public:
  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  [[nodiscard]] std::size_t byte_count() const { return bytes_.size(); }

  /// Invalidates views.
  void push(std::string_view datagram) {
    const auto size = static_cast<Size>(datagram.size());
    bytes_.append({reinterpret_cast<const char*>(&size), sizeof size});
    bytes_.append(datagram);
  }

  [[nodiscard]] std::string_view front() const {
    Size size = 0;
    std::memcpy(&size, bytes_.view().data(), sizeof size);
    return bytes_.view().substr(sizeof size, size);
  }

  /// Leaves views valid.
  std::string_view pop() {
    const std::string_view datagram = front();
    bytes_.consume(sizeof(Size) + datagram.size());
    return datagram;
  }

 private:
  using Size = std::uint16_t;

  ByteQueue bytes_;
};

}  // namespace mayfly::detail
