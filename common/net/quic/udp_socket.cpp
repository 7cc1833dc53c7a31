#include "udp_socket.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <asio/ip/v6_only.hpp>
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
constexpr std::size_t max_packets_at_once = 2048;
/// The read interval shrinks to hold back about this many, which fit the smallest usual receive buffer.
constexpr int max_packets_held_back = 128;
constexpr Duration pause_in_flood = std::chrono::milliseconds{1};
/// Larger than any packet that fits an Ethernet frame.
using ReceiveBuffer = std::array<std::uint8_t, 2048>;
/// The system may grant less.
constexpr int wanted_buffer_bytes = 4 << 20U;

/// The port is closed or unreachable, or the local address is gone. A client should reconnect, not wait for a timeout.
bool ends_route(std::error_code error) {
  return error == asio::error::connection_refused || error == asio::error::network_unreachable ||
         error.value() == EADDRNOTAVAIL;
}

}  // namespace

UdpSocket::~UdpSocket() {
  if (descriptor_ >= 0 && !socket_.is_open()) ::close(descriptor_);
}

void UdpSocket::bind(const Endpoint& local, bool is_ipv6_only, Receiver receiver) {
  socket_.open(local.protocol());
  if (local.address().is_v6()) socket_.set_option(asio::ip::v6_only(is_ipv6_only));
  socket_.bind(local);
  start(std::move(receiver));
}

void UdpSocket::connect(const Endpoint& remote, Receiver receiver) {
  socket_.connect(remote);
  is_connected_ = true;
  start(std::move(receiver));
}

void UdpSocket::start(Receiver receiver) {
  descriptor_ = socket_.native_handle();
  close_on_exec(descriptor_);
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
  const Received received = receive_all();
  const bool is_drained = received.error == asio::error::would_block;
  is_holding_back_ = is_drained && received.count != 0 && read_interval_ != Duration::zero();
  if (is_holding_back_) {
    stop_watching();
    const TimePoint now = std::chrono::steady_clock::now();
    const Duration since_last = std::min<Duration>(now - std::exchange(drained_at_, now), read_interval_);
    const Duration time_per_packet = since_last / static_cast<Duration::rep>(received.count);
    drain_after(std::min(read_interval_, time_per_packet * max_packets_held_back));
  } else if (is_drained && watch()) {
    await_packets();
  } else {
    drain_after(pause_in_flood);
  }
}

bool UdpSocket::watch() {
  std::error_code error;
  if (!socket_.is_open()) socket_.assign(local_.protocol(), descriptor_, error);
  return !error;
}

void UdpSocket::drain_after(Duration pause) {
  pause_.expires_after(pause);
  pause_.async_wait([weak = weak_from_this()](std::error_code /*error*/) {
    if (const auto self = weak.lock()) self->drain();
  });
}

void UdpSocket::catch_up() {
  if (is_holding_back_) receive_all();
}

UdpSocket::Received UdpSocket::receive_all() {
  Received all;
  for (std::size_t attempts = 0; attempts < max_packets_at_once;) {
    Received some = receive_some();
    // A router has reported a smaller MTU. The kernel fragments from now on, and QUIC resends what was lost.
    if (some.error == asio::error::message_size) some.error = {};
    all = {all.count + some.count, some.error};
    attempts += std::max<std::size_t>(some.count, 1);
    // Linux reports ECONNREFUSED ahead of packets already queued. Keep reading, since they may include a Goodbye.
    if (all.error == asio::error::connection_refused) failure_ = all.error.value();
    if (all.error && all.error != asio::error::connection_refused) break;
  }
  std::error_code error = all.error == asio::error::would_block ? std::error_code() : all.error;
  if (failure_ != 0) error.assign(failure_, asio::error::get_system_category());
  receiver_.on_idle(error);
  return all;
}

void UdpSocket::deliver(const Route& route, Bytes packet) {
  traffic_.bytes_received += packet.size();
  if (!packet.empty()) receiver_.on_packet(route, packet);
}

void UdpSocket::send(const Route& route, Bytes packets, std::size_t packet_size) {
  std::atomic_ref(traffic_.bytes_sent) += packets.size();
  bool stops_segmenting = false;
  if (packets.size() > packet_size && can_segment_) {
    const std::error_code error = send_together(route, packets, packet_size);
    // The kernel fragments a plain packet that exceeds the MTU, but refuses such segments.
    const bool exceeds_mtu = error == asio::error::message_size;
    if (!exceeds_mtu && error.value() != EIO && error.value() != EINVAL) return note_send_error(error);
    // The MTU belongs to one route, and a server's socket has many.
    stops_segmenting = !exceeds_mtu || is_connected_;
  }
  for (std::size_t start = 0; start < packets.size(); start += packet_size) {
    const std::error_code error =
        send_together(route, packets.subspan(start, std::min(packet_size, packets.size() - start)), packet_size);
    // A plain send worked, so it was UDP_SEGMENT that the kernel, the device or the route refused.
    if (stops_segmenting && !error) can_segment_ = false;
    note_send_error(error);
  }
}

void UdpSocket::note_send_error(std::error_code error) {
  if (!is_connected_ || !ends_route(error) || failure_.exchange(error.value()) != 0) return;
  asio::post(socket_.get_executor(), [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->socket_.cancel();
  });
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

  msghdr message{};

 private:
  iovec content_;
  alignas(cmsghdr) std::array<char, 128> control_{};
};

/// False if the packet has no such control message.
template <class Value>
bool find_control(msghdr& message, int level, int type, Value& value) {
  for (cmsghdr* entry = CMSG_FIRSTHDR(&message); entry != nullptr; entry = CMSG_NXTHDR(&message, entry)) {
    if (entry->cmsg_level != level || entry->cmsg_type != type) continue;
    std::memcpy(&value, CMSG_DATA(entry), sizeof value);
    return true;
  }
  return false;
}

/// The address that a packet was sent to, on a socket that is bound to `local`.
Endpoint destination_of(msghdr& message, Endpoint local) {
  if (in_pktinfo info{}; find_control(message, IPPROTO_IP, IP_PKTINFO, info))
    reinterpret_cast<sockaddr_in*>(local.data())->sin_addr = info.ipi_addr;
  if (in6_pktinfo info{}; find_control(message, IPPROTO_IPV6, IPV6_PKTINFO, info))
    reinterpret_cast<sockaddr_in6*>(local.data())->sin6_addr = info.ipi6_addr;
  return local;
}

std::error_code last_error_if(bool has_failed) {
  return has_failed ? std::error_code(errno, asio::error::get_system_category()) : std::error_code();
}

}  // namespace

// Asio keeps a socket in its epoll set even with no wait pending, so each packet would still wake the thread.
void UdpSocket::stop_watching() {
  std::error_code ignored;
  if (socket_.is_open()) socket_.release(ignored);
}

UdpSocket::Received UdpSocket::receive_some() {
  constexpr std::size_t batch_size = 16;
  struct Slot {
    ReceiveBuffer bytes;
    iovec content;
    Endpoint remote;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(in6_pktinfo))> control;
  };
  std::array<Slot, batch_size> slots;  // NOLINT(cppcoreguidelines-pro-type-member-init): the kernel fills the buffers
  std::array<mmsghdr, batch_size> headers{};
  for (std::size_t index = 0; index < batch_size; ++index) {
    Slot& slot = slots[index];
    slot.content = {slot.bytes.data(), slot.bytes.size()};
    msghdr& message = headers[index].msg_hdr;
    message.msg_name = slot.remote.data();
    message.msg_namelen = slot.remote.capacity();
    message.msg_iov = &slot.content;
    message.msg_iovlen = 1;
    message.msg_control = slot.control.data();
    message.msg_controllen = slot.control.size();
  }
  const int outcome = recvmmsg(descriptor_, headers.data(), batch_size, 0, nullptr);
  if (outcome < 0) return {0, last_error_if(true)};
  const auto count = static_cast<std::size_t>(outcome);
  for (std::size_t index = 0; index < count; ++index) {
    deliver({destination_of(headers[index].msg_hdr, local_), slots[index].remote},
            {slots[index].bytes.data(), headers[index].msg_len});
  }
  // An error can also cut a batch short. It then makes the socket readable, and the next call reports it.
  return {count, count < batch_size ? asio::error::would_block : std::error_code()};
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
  return last_error_if(sendmsg(descriptor_, &header.message, 0) < 0);
}

#else

// Here Asio does the reading and sending, so it keeps the socket.
void UdpSocket::stop_watching() {}

UdpSocket::Received UdpSocket::receive_some() {
  ReceiveBuffer buffer{};
  Route route{local_, {}};
  std::error_code error;
  const std::size_t size = socket_.receive_from(asio::buffer(buffer), route.remote, 0, error);
  if (error) return {0, error};
  deliver(route, {buffer.data(), size});
  return {1, {}};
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
