#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "net/network.h"
#include "virtual_link.h"

namespace mayfly::detail {

class VirtualHost;

/// The time and the ports that all the machines of a test share.
class VirtualNetwork {
 public:
  [[nodiscard]] TimePoint now() const { return now_; }
  /// Also runs the repeated work that is due up to `time`.
  void advance_to(TimePoint time);

 private:
  friend VirtualHost;

  struct Port {
    VirtualHost* host;
    Network::OnAccept on_accept;
    /// Connected, and waiting for the host to poll.
    std::vector<std::shared_ptr<VirtualLink>> backlog{};
  };

  struct Repeater {
    Duration period;
    TimePoint due;
    std::function<void()> work;
  };

  TimePoint now_{};
  /// Keyed by whether the port is UDP, and its number.
  std::map<std::pair<bool, std::uint16_t>, std::weak_ptr<Port>> ports_;
  std::vector<std::weak_ptr<Repeater>> repeaters_;
  std::uint16_t last_port_ = 49151;
};

/// One machine on a VirtualNetwork, which must outlive it.
class VirtualHost final : public Network {
 public:
  explicit VirtualHost(VirtualNetwork& network, std::string ip = "127.0.0.1") : network_(network), ip_(std::move(ip)) {}

  [[nodiscard]] TimePoint now() const override { return network_.now(); }
  [[nodiscard]] bool has_virtual_time() const override { return true; }
  Result<Listener> listen(const Url& url, OnAccept on_accept, const Tls* tls) override;
  std::shared_ptr<Link> connect(const Url& url, const Tls* tls) override;
  void poll() override;
  void poll_until(TimePoint deadline) override;
  Registration watch_signals(std::span<const int> /*numbers*/, std::function<void()> /*on_signal*/) override {
    return nullptr;
  }
  Registration repeat(Duration period, std::function<void()> work) override;

  // These are about the connections that this machine makes.
  [[nodiscard]] Conditions& outgoing() { return *outgoing_; }
  [[nodiscard]] Conditions& incoming() { return *incoming_; }
  /// The local addresses of those connections, oldest first.
  [[nodiscard]] const std::vector<std::string>& addresses() const { return addresses_; }
  void cut();
  void vanish();

 private:
  VirtualNetwork& network_;
  std::string ip_;
  std::shared_ptr<Conditions> outgoing_ = std::make_shared<Conditions>();
  std::shared_ptr<Conditions> incoming_ = std::make_shared<Conditions>();
  std::vector<std::weak_ptr<VirtualNetwork::Port>> ports_;
  std::vector<std::weak_ptr<VirtualLink>> links_;
  std::vector<std::string> addresses_;
};

}  // namespace mayfly::detail
