#include "quic.h"

#include <map>
#include <utility>

#include "demultiplexer.h"

namespace mayfly::detail::quic {
namespace {

class Ngtcp2Transport final : public Transport {
 public:
  Ngtcp2Transport(asio::io_context& io, LinkCounters counters, WorkQueue& work_queue)
      : io_(io), counters_(counters), work_queue_(work_queue) {}

  Result<Network::Listener> listen(const asio::ip::address& address, const Url& url, const Tls& tls,
                                   Network::OnAccept on_accept) override {
    const Endpoint wanted(address, url.port);
    std::erase_if(ports_, [](const auto& entry) { return entry.second.socket.expired(); });
    // Links that are still closing keep the old socket bound, so reuse that socket.
    const auto lingering = ports_.find(wanted);
    const bool is_reused = lingering != ports_.end() && !lingering->second.demultiplexer->is_open();
    const std::shared_ptr<UdpSocket> socket =
        is_reused ? lingering->second.socket.lock() : bind(wanted, url.is_ipv6_only);
    Demultiplexer* demultiplexer = ports_.at(socket->local()).demultiplexer;
    const Url opened{url.scheme, url.host, socket->local().port()};
    const Result<ServerSecrets> secrets = server_secrets(tls, opened.to_string());
    if (!secrets) return secrets.error();
    demultiplexer->open(*secrets, std::move(on_accept));
    const auto replace_tls = [weak = demultiplexer->weak_from_this(), opened](const Tls& next) -> Result<> {
      const Result<ServerSecrets> next_secrets = server_secrets(next, opened.to_string());
      if (!next_secrets) return next_secrets.error();
      if (const auto own = weak.lock()) own->replace_secrets(*next_secrets);
      return {};
    };
    return Network::Listener{opened, Registration(demultiplexer, [socket](Demultiplexer* own) { own->close(); }),
                             replace_tls};
  }

  std::shared_ptr<Link> connect(const Url& url, const Tls& tls) override {
    auto link = std::make_shared<QuicLink>(io_, counters_);
    link->connect(url, tls);
    return link;
  }

  void catch_up() override {
    for (const auto& [local, port] : ports_) {
      if (const std::shared_ptr<UdpSocket> socket = port.socket.lock()) socket->catch_up();
    }
  }

 private:
  struct Port {
    std::weak_ptr<UdpSocket> socket;
    Demultiplexer* demultiplexer;
  };

  std::shared_ptr<UdpSocket> bind(const Endpoint& local, bool is_ipv6_only) {
    auto socket = std::make_shared<UdpSocket>(io_, *counters_.traffic);
    const auto demultiplexer = std::make_shared<Demultiplexer>(io_, counters_, work_queue_, socket);
    socket->bind(local, is_ipv6_only,
                 {std::bind_front(&Demultiplexer::take, demultiplexer),
                  [demultiplexer](std::error_code /*error*/) { demultiplexer->flush(); }});
    ports_[socket->local()] = {socket, demultiplexer.get()};
    return socket;
  }

  asio::io_context& io_;
  LinkCounters counters_;
  WorkQueue& work_queue_;
  std::map<Endpoint, Port> ports_;
};

}  // namespace

std::unique_ptr<Transport> make_transport(asio::io_context& io, LinkCounters counters, WorkQueue& work_queue) {
  return std::make_unique<Ngtcp2Transport>(io, counters, work_queue);
}

}  // namespace mayfly::detail::quic
