#pragma once

#include <array>
#include <list>
#include <utility>

#include "end_to_end/relay.h"

namespace mayfly {

class TcpRelay final : public Relay {
 public:
  TcpRelay(const std::string& server_url, const char* from) : Relay(SOCK_STREAM, server_url, from) {
    listen(front(), 16);
  }
  ~TcpRelay() override {
    cut();
    close_strays();
  }

  void step() override {
    if (const int client = accept4(front(), nullptr, nullptr, SOCK_CLOEXEC); client >= 0)
      pairs_.emplace_back(client, call_server());
    for (const auto& [client, server] : pairs_) {
      carry(client, server);
      carry(server, client);
    }
  }

  void cut() override {
    for (const auto& [client, server] : std::exchange(pairs_, {})) {
      close(client);
      close(server);
    }
  }

  void cut_for_clients() override {
    for (const auto& [client, server] : std::exchange(pairs_, {})) {
      close(client);
      strays_.push_back(server);
    }
  }

  void close_strays() override {
    for (const int server : std::exchange(strays_, {})) close(server);
  }

 private:
  void carry(int from, int to) {
    std::array<char, 65'536> bytes{};
    const ssize_t size = recv(from, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (size == 0) shutdown(to, SHUT_WR);
    if (size <= 0) return;
    overheard.append(bytes.data(), size);
    send(to, bytes.data(), size, MSG_NOSIGNAL);
  }

  std::list<std::pair<int, int>> pairs_;
  std::list<int> strays_;
};

}  // namespace mayfly
