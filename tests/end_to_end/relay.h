#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>
#include <string>

#include "net/url.h"

namespace mayfly {

/// Stands between clients and a server on loopback, and breaks their connections in the ways that a network does.
class Relay {
 public:
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  virtual ~Relay() { close(front_); }

  [[nodiscard]] std::string url() const { return url_.to_string(); }

  virtual void step() = 0;
  /// What was on its way is lost. Over TCP both ends notice at once.
  virtual void cut() = 0;
  /// Only the clients notice, until close_strays().
  virtual void cut_for_clients() = 0;
  virtual void close_strays() = 0;

  /// In both directions.
  std::string overheard;

 protected:
  /// The server sees its clients at `from`.
  Relay(int type, const std::string& server_url, const char* from)
      : url_(*detail::Url::parse(server_url)),
        type_(type | SOCK_CLOEXEC),
        server_(address_of("127.0.0.1", url_.port)),
        from_(address_of(from, 0)),
        front_(socket(AF_INET, type_ | SOCK_NONBLOCK, 0)) {
    sockaddr_in own = address_of("127.0.0.1", 0);
    socklen_t size = sizeof own;
    if (bind(front_, generic(own), size) != 0) throw std::runtime_error("cannot listen");
    getsockname(front_, generic(own), &size);
    url_.port = ntohs(own.sin_port);
  }

  static sockaddr* generic(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

  [[nodiscard]] int front() const { return front_; }

  int call_server() {
    const int server = socket(AF_INET, type_, 0);
    if (bind(server, generic(from_), sizeof from_) != 0 || connect(server, generic(server_), sizeof server_) != 0)
      throw std::runtime_error("cannot connect");
    return server;
  }

 private:
  static sockaddr_in address_of(const char* host, std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {inet_addr(host)}};
  }

  detail::Url url_;
  int type_;
  sockaddr_in server_;
  sockaddr_in from_;
  int front_;
};

}  // namespace mayfly
