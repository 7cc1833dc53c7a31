#pragma once

#include <asio/steady_timer.hpp>
#include <functional>
#include <memory>
#include <vector>

#include "connection.h"
#include "link_counters.h"

namespace mayfly::detail::quic {

/// A Link that drives a Connection with a socket and timers.
class QuicLink final : public Link, public std::enable_shared_from_this<QuicLink> {
 public:
  QuicLink(asio::io_context& io, LinkCounters counters) : io_(io), timer_(io), linger_(io), counters_(counters) {}

  void connect(const Url& url, const Tls& tls);
  /// For a server, whose links share a socket.
  void accept(std::shared_ptr<UdpSocket> socket, const Route& route);
  /// Reads the packets of a ClientHello on `work_queue`, since answering it computes a signature.
  void start_handshake(WorkQueue& work_queue, const Route& route, const ServerSecrets& secrets,
                       const InitialPacket& initial, Bytes packet);
  /// Call flush() after the last packet of a batch.
  void read(const Route& route, Bytes packet);

  void flush() override;
  void resume_reading() override;
  void close() override;
  void abort() override;
  [[nodiscard]] bool carries_datagrams() const override { return connection_ && connection_->carries_datagrams(); }
  [[nodiscard]] std::size_t unsent_bytes() const override;
  [[nodiscard]] std::size_t memory() const override;
  PacketCounts count_packets() override;

 private:
  struct HeldPacket {
    Route route;
    std::vector<std::uint8_t> bytes;
  };

  /// Hands the connection, if there is one yet, to `work` on the work queue.
  void submit(std::function<void(std::unique_ptr<Connection>&)> work);
  void read_held_packets();
  void connect_to(const Endpoint& remote, const Tls& tls, const std::string& name);
  UdpSocket::Receiver receiver();
  void handle_idle(std::error_code error);
  /// Calls `on_outcome_`, once.
  void report(std::error_code error);
  void adopt_later(QuicLink& attempt);
  void adopt(QuicLink& attempt);
  void set_timer(TimePoint now);
  void handle_timer();
  void finish(std::string why);

  asio::io_context& io_;
  asio::steady_timer timer_;
  TimePoint timer_due_ = TimePoint::max();
  asio::steady_timer linger_;
  LinkCounters counters_;
  bool is_closing_ = false;
  std::shared_ptr<UdpSocket> socket_;
  std::unique_ptr<Connection> connection_;

  // Used only by servers.
  WorkQueue* work_queue_ = nullptr;
  /// While it runs, it owns the connection.
  Registration job_;
  std::vector<HeldPacket> held_packets_;

  // Used only by clients. Each address is tried by a link of its own, and this one adopts the winner's connection.
  Registration race_;
  Registration address_watch_;

  // Used only by such an attempt.
  Endpoint remote_;
  /// Gets the socket's error, or none if the handshake is over, whether it succeeded or not.
  std::function<void(std::error_code)> on_outcome_;
};

}  // namespace mayfly::detail::quic
