#pragma once

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>
#include <memory>
#include <vector>

#include "address_race.h"
#include "link_counters.h"
#include "network.h"

namespace mayfly::detail {

class TcpLink final : public Link, public std::enable_shared_from_this<TcpLink> {
 public:
  TcpLink(asio::io_context& io, LinkCounters counters);

  [[nodiscard]] asio::ip::tcp::socket& socket() { return socket_; }
  void connect(const Url& url);
  /// Call it once the socket is connected.
  void start();

  void flush() override;
  void write(std::string_view bytes) override;
  void resume_reading() override;
  void close() override;
  void abort() override;
  PacketCounts count_packets() override;

 private:
  Registration connect_to(const asio::ip::tcp::endpoint& remote, OnFailure on_failure);
  void adopt(asio::ip::tcp::socket socket);
  void on_read(std::error_code error, std::size_t size);
  void finish(std::error_code error);

  asio::io_context& io_;
  asio::ip::tcp::socket socket_;
  asio::steady_timer linger_;
  LinkCounters counters_;
  bool reading_ = false;
  bool waiting_to_write_ = false;
  bool closing_ = false;
  std::size_t discarded_bytes_ = 0;
  /// It grows while reads fill it, since most of a server's links receive little.
  std::vector<char> read_buffer_ = std::vector<char>(256);

  // Used only by clients.
  Registration race_;
  Registration address_watch_;
};

}  // namespace mayfly::detail
