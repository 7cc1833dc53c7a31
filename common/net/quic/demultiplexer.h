#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "keys.h"
#include "quic_link.h"

namespace mayfly::detail::quic {

/// Routes the packets of a server's socket to their links, and creates links for new clients. The socket owns the
/// demultiplexer, which therefore outlives the listener while any link is still closing.
class Demultiplexer : public std::enable_shared_from_this<Demultiplexer> {
 public:
  Demultiplexer(asio::io_context& io, LinkCounters counters, WorkQueue& work_queue,
                const std::shared_ptr<UdpSocket>& socket);

  void open(ServerSecrets secrets, Network::OnAccept on_accept);
  /// Affects new connections only.
  void replace_secrets(ServerSecrets secrets) { secrets_ = std::move(secrets); }
  void close() { on_accept_ = nullptr; }
  [[nodiscard]] bool is_open() const { return on_accept_ != nullptr; }

  void take(const Route& route, Bytes packet);
  /// Flushes every link that has received a packet since the last call.
  void flush();

 private:
  void reset(const Route& route, Bytes packet, const ngtcp2_version_cid& ids);
  void handle_initial(const Route& route, Bytes packet);
  void send_retry(const Route& route, const ngtcp2_pkt_hd& header, TimePoint now);
  void refuse(const Route& route, const ngtcp2_pkt_hd& header, std::uint64_t code);
  void accept(const Route& route, const InitialPacket& initial, Bytes packet);
  void send(const Route& route, const std::uint8_t* packet, ngtcp2_ssize size);

  asio::io_context& io_;
  LinkCounters counters_;
  WorkQueue& work_queue_;
  std::weak_ptr<UdpSocket> socket_;
  ServerSecrets secrets_;
  Network::OnAccept on_accept_;
  std::string token_key_ = random_key();
  std::unordered_map<ConnectionKey, std::weak_ptr<QuicLink>> connections_;
  std::size_t size_to_tidy_at_ = 0;
  std::vector<std::shared_ptr<QuicLink>> links_to_flush_;
};

}  // namespace mayfly::detail::quic
