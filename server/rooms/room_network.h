#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "mayfly/core/usage_error.h"
#include "net/network.h"
#include "room_link.h"

namespace mayfly::detail {

/// The Network of one room in a host. The host does the listening, the waiting and the signals.
class RoomNetwork final : public Network {
 public:
  RoomNetwork(std::shared_ptr<const Clock> virtual_clock, std::shared_ptr<PollLock> lock, std::function<void()> on_wake)
      : virtual_clock_(std::move(virtual_clock)), lock_(std::move(lock)), on_wake_(std::move(on_wake)) {}

  void add(std::shared_ptr<RoomLink> link) { links_.push_back(std::move(link)); }

  [[nodiscard]] TimePoint now() const override {
    return virtual_clock_ ? virtual_clock_->now() : std::chrono::steady_clock::now();
  }
  [[nodiscard]] bool has_virtual_time() const override { return virtual_clock_ != nullptr; }

  void poll() override {
    for (const std::shared_ptr<RoomLink>& link : links_) {
      const Traffic more = link->take_traffic();
      traffic = {traffic.bytes_sent + more.bytes_sent, traffic.bytes_received + more.bytes_received};
    }
    std::erase_if(links_, [](const std::shared_ptr<RoomLink>& link) { return link.use_count() == 1; });
    const std::shared_lock lock(*lock_);
    for (const std::shared_ptr<RoomLink>& link : links_) link->take_input();
  }
  void wake() override { on_wake_(); }

  void poll_until(TimePoint /*deadline*/) override {
    misuse({"a room is stepped by its host, so it cannot run() or wait()"});
  }
  Result<Listener> listen(const Url& /*url*/, OnAccept /*on_accept*/, const Tls* /*tls*/) override {
    misuse({"a room's host does its listening"});
  }
  std::shared_ptr<Link> connect(const Url& /*url*/, const Tls* /*tls*/) override {
    misuse({"a room makes no connections"});
  }
  Registration watch_signals(std::span<const int> /*numbers*/, std::function<void()> /*on_signal*/) override {
    return nullptr;
  }
  Registration repeat(Duration /*period*/, std::function<void()> /*work*/) override {
    misuse({"a room has no background work"});
  }

 private:
  std::shared_ptr<const Clock> virtual_clock_;
  std::shared_ptr<PollLock> lock_;
  std::function<void()> on_wake_;
  std::vector<std::shared_ptr<RoomLink>> links_;
};

}  // namespace mayfly::detail
