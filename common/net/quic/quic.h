#pragma once

#include <asio/io_context.hpp>
#include <asio/ip/address.hpp>
#include <memory>

#include "link_counters.h"
#include "network.h"

namespace mayfly::detail::quic {

/// The quic:// part of a Network. It is an interface because QUIC is a build option.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Listens on one of the addresses of `url`. Throws std::system_error if it cannot be bound.
  virtual Result<Network::Listener> listen(const asio::ip::address& address, const Url& url, const Tls& tls,
                                           Network::OnAccept on_accept) = 0;
  virtual std::shared_ptr<Link> connect(const Url& url, const Tls& tls) = 0;
  /// Reads the packets that a busy server has left for its next wake-up.
  virtual void catch_up() = 0;
};

/// Null if Mayfly was built without QUIC.
std::unique_ptr<Transport> make_transport(asio::io_context& io, LinkCounters counters, WorkQueue& work_queue);

}  // namespace mayfly::detail::quic
