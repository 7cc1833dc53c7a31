#pragma once

#include <memory>

#include "net/network.h"

namespace mayfly::detail {

/// A network with no connections, whose time comes from the capture.
class RerunNetwork final : public Network {
 public:
  explicit RerunNetwork(const TimePoint& now) : now_(now) {}

  [[nodiscard]] TimePoint now() const override { return now_; }
  Result<Listener> listen(const Url& url, OnAccept /*on_accept*/, const Tls* /*tls*/) override {
    return Listener{url, std::make_shared<bool>()};
  }
  std::shared_ptr<Link> connect(const Url& /*url*/, const Tls* /*tls*/) override { return nullptr; }
  void poll() override {}
  void poll_until(TimePoint /*deadline*/) override {}
  Registration watch_signals(std::span<const int> /*signals*/, std::function<void()> /*on_signal*/) override {
    return nullptr;
  }
  Registration repeat(Duration /*period*/, std::function<void()> /*work*/) override { return nullptr; }

 private:
  const TimePoint& now_;
};

/// Delivers its output directly to `far_end`, or drops it if that is null.
class RerunLink final : public Link {
 public:
  explicit RerunLink(Link* far_end) : far_end_(far_end) { established = true; }

  void flush() override {
    if (far_end_ != nullptr) far_end_->input.append(output.view());
    output.consume(output.size());
  }
  void resume_reading() override {}
  void close() override {}
  void abort() override {}
  [[nodiscard]] std::size_t unsent_bytes() const override { return recorded_unsent_bytes; }

  std::size_t recorded_unsent_bytes = 0;

 private:
  Link* far_end_;
};

}  // namespace mayfly::detail
