#pragma once

#include <array>
#include <functional>
#include <map>
#include <string_view>
#include <utility>

#include "end_to_end/relay.h"

namespace mayfly {

/// A NAT. A cut is silence, which each end notices by its timeout.
class UdpRelay final : public Relay {
 public:
  explicit UdpRelay(const std::string& server_url, const char* from = "127.0.0.1")
      : Relay(SOCK_DGRAM, server_url, from) {}
  ~UdpRelay() override {
    for (const auto& [port, flow] : flows_) close(flow.server);
  }

  void step() override {
    sockaddr_in client{};
    socklen_t length = sizeof client;
    for (ssize_t size = 0;
         (size = recvfrom(front(), buffer_.data(), buffer_.size(), 0, generic(client), &length)) > 0;) {
      if (!flows_.contains(client.sin_port)) flows_[client.sin_port] = {client, call_server()};
      const Flow& flow = flows_.at(client.sin_port);
      if (passes(flow, size, true)) send(flow.server, buffer_.data(), size, 0);
    }
    for (auto& [port, flow] : flows_) {
      for (ssize_t size = 0; (size = recv(flow.server, buffer_.data(), buffer_.size(), MSG_DONTWAIT)) > 0;) {
        if (passes(flow, size, false))
          sendto(front(), buffer_.data(), size, 0, generic(flow.client), sizeof flow.client);
      }
    }
  }

  void cut() override {
    for (auto& [port, flow] : flows_) flow.is_cut = true;
  }
  void cut_for_clients() override { cut(); }
  void close_strays() override {}

  /// The server sees each client at another port from now on, and what it sends to the old one is lost.
  void rebind() {
    for (auto& [port, flow] : flows_) close(std::exchange(flow.server, call_server()));
  }

  std::function<bool(std::string_view packet, bool is_to_server)> filter;

 private:
  struct Flow {
    sockaddr_in client;
    int server;
    bool is_cut = false;
  };

  bool passes(const Flow& flow, std::size_t size, bool is_to_server) {
    overheard.append(buffer_.data(), size);
    return !flow.is_cut && (!filter || filter({buffer_.data(), size}, is_to_server));
  }

  std::map<std::uint16_t, Flow> flows_;
  std::array<char, 2048> buffer_{};
};

}  // namespace mayfly
