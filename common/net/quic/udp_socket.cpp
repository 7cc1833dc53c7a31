#include "udp_socket.h"

#include <algorithm>
#include <array>
#include <asio/post.hpp>
#include <cstring>
#include <utility>

#include "base/files.h"

#ifdef __linux__
#include <netinet/udp.h>
#endif

namespace mayfly::detail::quic {
namespace {

/// Reading pauses after this many, or a flood would keep a poll from ever returning.
constexpr int max_packets_at_once = 2048;
/// The system may grant less.
constexpr int wanted_buffer_bytes = 4 << 20U;

/// The port is closed or unreachable, or the local address is gone. A client should reconnect, not wait for a timeout.
bool ends_route(std::error_code error) {
  return error == asio::error::connection_refused || error == asio::error::network_unreachable ||
         error.value() == EADDRNOTAVAIL;
}

}  // namespace

void UdpSocket::bind(const Endpoint& local, Receiver receiver) {
  socket_.open(local.protocol());
  socket_.bind(local);
  start(std::move(receiver));
}

void UdpSocket::connect(const Endpoint& remote, Receiver receiver) {
  socket_.connect(remote);
  is_connected_ = true;
  start(std::move(receiver));
}

void UdpSocket::start(Receiver receiver) {
  close_on_exec(socket_.native_handle());
  receiver_ = std::move(receiver);
  local_ = socket_.local_endpoint();
  socket_.non_blocking(true);
  std::error_code ignored;
  socket_.set_option(asio::socket_base::receive_buffer_size(wanted_buffer_bytes), ignored);
  socket_.set_option(asio::socket_base::send_buffer_size(wanted_buffer_bytes), ignored);
#ifdef __linux__
  const int on = local_.address().is_unspecified() ? 1 : 0;
  local_.address().is_v6() ? setsockopt(socket_.native_handle(), IPPROTO_IPV6, IPV6_RECVPKTINFO, &on, sizeof on)
                           : setsockopt(socket_.native_handle(), IPPROTO_IP, IP_PKTINFO, &on, sizeof on);
#endif
  await_packets();
}

void UdpSocket::await_packets() {
  socket_.async_wait(asio::socket_base::wait_read, [weak = weak_from_this()](std::error_code /*error*/) {
    if (const auto self = weak.lock()) self->drain();
  });
}

void UdpSocket::drain() {
  std::array<std::uint8_t, 2048> buffer{};
  std::error_code error;
  for (int count = 0; count < max_packets_at_once; ++count) {
    Route route{local_, {}};
    const std::size_t size = receive_one(buffer, route, error);
    // Linux reports ECONNREFUSED ahead of packets already queued. Keep reading, since they may include a Goodbye.
    if (error == asio::error::connection_refused) failure_ = error.value();
    if (error && error != asio::error::connection_refused) break;
    traffic_.bytes_received += size;
    if (size != 0) receiver_.on_packet(route, {buffer.data(), size});
  }
  const bool is_drained = error == asio::error::would_block;
  if (failure_ != 0) error.assign(failure_, asio::error::get_system_category());
  receiver_.on_idle(error == asio::error::would_block ? std::error_code() : error);
  if (is_drained) {
    await_packets();
    return;
  }
  pause_.expires_after(std::chrono::milliseconds{1});
  pause_.async_wait([weak = weak_from_this()](std::error_code /*error*/) {
    if (const auto self = weak.lock()) self->drain();
  });
}

void UdpSocket::send(const Route& route, Bytes packets, std::size_t packet_size) {
  std::atomic_ref(traffic_.bytes_sent) += packets.size();
  const bool is_segmented = packets.size() > packet_size && can_segment_;
  if (is_segmented) {
    const int error = send_together(route, packets, packet_size).value();
    if (error != EIO && error != EINVAL) return;
  }
  for (std::size_t start = 0; start < packets.size(); start += packet_size) {
    const std::error_code error =
        send_together(route, packets.subspan(start, std::min(packet_size, packets.size() - start)), packet_size);
    // A plain send worked, so the kernel or the device does not support UDP_SEGMENT.
    if (is_segmented && !error) can_segment_ = false;
    if (!is_connected_ || !ends_route(error) || failure_.exchange(error.value()) != 0) continue;
    asio::post(socket_.get_executor(), [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->socket_.cancel();
    });
  }
}

// Asio does not support ancillary data, which is needed for UDP_SEGMENT and to choose a source address.
#ifdef __linux__

namespace {

class PacketHeader {
 public:
  PacketHeader(Bytes content, const Endpoint* remote)
      : content_{const_cast<std::uint8_t*>(content.data()), content.size()} {
    message.msg_name = remote != nullptr ? const_cast<sockaddr*>(remote->data()) : nullptr;
    message.msg_namelen = remote != nullptr ? remote->size() : 0;
    message.msg_iov = &content_;
    message.msg_iovlen = 1;
    message.msg_control = control_.data();
  }

  template <class Value>
  void add(int level, int type, const Value& value) {
    auto* entry = reinterpret_cast<cmsghdr*>(control_.data() + message.msg_controllen);
    entry->cmsg_level = level;
    entry->cmsg_type = type;
    entry->cmsg_len = CMSG_LEN(sizeof value);
    std::memcpy(CMSG_DATA(entry), &value, sizeof value);
    message.msg_controllen += CMSG_SPACE(sizeof value);
  }

  void make_room_to_receive() {
    message.msg_namelen = sizeof(sockaddr_in6);
    message.msg_controllen = control_.size();
  }

  /// False if the packet has no such control message.
  template <class Value>
  bool find(int level, int type, Value& value) {
    for (cmsghdr* entry = CMSG_FIRSTHDR(&message); entry != nullptr; entry = CMSG_NXTHDR(&message, entry)) {
      if (entry->cmsg_level != level || entry->cmsg_type != type) continue;
      std::memcpy(&value, CMSG_DATA(entry), sizeof value);
      return true;
    }
    return false;
  }

  msghdr message{};

 private:
  iovec content_;
  alignas(cmsghdr) std::array<char, 128> control_{};
};

std::error_code last_error_if(bool has_failed) {
  return has_failed ? std::error_code(errno, asio::error::get_system_category()) : std::error_code();
}

}  // namespace

std::size_t UdpSocket::receive_one(std::span<std::uint8_t> buffer, Route& route, std::error_code& error) {
  PacketHeader header(buffer, &route.remote);
  header.make_room_to_receive();
  const ssize_t size = recvmsg(socket_.native_handle(), &header.message, 0);
  error = last_error_if(size < 0);
  if (error) return 0;
  if (in_pktinfo info{}; header.find(IPPROTO_IP, IP_PKTINFO, info))
    reinterpret_cast<sockaddr_in*>(route.local.data())->sin_addr = info.ipi_addr;
  if (in6_pktinfo info{}; header.find(IPPROTO_IPV6, IPV6_PKTINFO, info))
    reinterpret_cast<sockaddr_in6*>(route.local.data())->sin6_addr = info.ipi6_addr;
  return static_cast<std::size_t>(size);
}

std::error_code UdpSocket::send_together(const Route& route, Bytes packets, std::size_t packet_size) {
  PacketHeader header(packets, is_connected_ ? nullptr : &route.remote);
  if (packets.size() > packet_size) header.add(SOL_UDP, UDP_SEGMENT, static_cast<std::uint16_t>(packet_size));
  if (route.local != local_ && route.local.address().is_v4()) {
    header.add(IPPROTO_IP, IP_PKTINFO,
               in_pktinfo{0, reinterpret_cast<const sockaddr_in*>(route.local.data())->sin_addr, {}});
  } else if (route.local != local_) {
    header.add(IPPROTO_IPV6, IPV6_PKTINFO,
               in6_pktinfo{reinterpret_cast<const sockaddr_in6*>(route.local.data())->sin6_addr, 0});
  }
  return last_error_if(sendmsg(socket_.native_handle(), &header.message, 0) < 0);
}

#else

std::size_t UdpSocket::receive_one(std::span<std::uint8_t> buffer, Route& route, std::error_code& error) {
  return socket_.receive_from(asio::buffer(buffer.data(), buffer.size()), route.remote, 0, error);
}

std::error_code UdpSocket::send_together(const Route& route, Bytes packets, std::size_t packet_size) {
  if (packets.size() > packet_size) return std::make_error_code(std::errc::invalid_argument);
  std::error_code error;
  const auto content = asio::buffer(packets.data(), packets.size());
  is_connected_ ? socket_.send(content, 0, error) : socket_.send_to(content, route.remote, 0, error);
  return error;
}

#endif

}  // namespace mayfly::detail::quic
