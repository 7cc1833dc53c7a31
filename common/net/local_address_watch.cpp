#include "local_address_watch.h"

#include <asio/ip/udp.hpp>
#include <asio/steady_timer.hpp>
#include <chrono>
#include <memory>
#include <optional>
#include <utility>

#include "interfaces.h"

namespace mayfly::detail {
namespace {

/// The system is asked only about a link that has been silent for this long.
constexpr std::chrono::milliseconds address_check_period{250};

class LocalAddressWatch : public std::enable_shared_from_this<LocalAddressWatch> {
 public:
  LocalAddressWatch(asio::io_context& io, const Link& link, asio::ip::address local, asio::ip::address remote,
                    std::function<void()> on_gone)
      : timer_(io), link_(link), local_(std::move(local)), remote_(std::move(remote)), on_gone_(std::move(on_gone)) {}

  void wait_and_check() {
    timer_.expires_after(address_check_period);
    timer_.async_wait([weak = weak_from_this()](std::error_code /*error*/) {
      if (const auto self = weak.lock()) self->is_gone() ? self->on_gone_() : self->wait_and_check();
    });
  }

 private:
  /// The address that a new connection would come from. Connecting a UDP socket sends nothing.
  std::optional<asio::ip::address> current_source() {
    constexpr std::uint16_t any_port = 9;
    asio::ip::udp::socket probe(timer_.get_executor());
    std::error_code error;
    probe.connect({remote_, any_port}, error);
    if (error) return std::nullopt;
    return probe.local_endpoint(error).address();
  }

  bool is_gone() {
    if (std::chrono::steady_clock::now() < link_.last_received_at + address_check_period) return false;
    const std::optional<asio::ip::address> source = current_source();
    if (source == local_) return false;
    // An interface that is down may come back with its connections, so wait for it unless there is another way.
    const AddressState state = state_of_local_address(local_);
    return state == AddressState::Absent || (state == AddressState::Down && source);
  }

  asio::steady_timer timer_;
  const Link& link_;
  asio::ip::address local_;
  asio::ip::address remote_;
  std::function<void()> on_gone_;
};

/// Interfaces list an IPv4 address in its own form.
asio::ip::address unmapped(const asio::ip::address& address) {
  if (address.is_v6() && address.to_v6().is_v4_mapped()) return make_address_v4(asio::ip::v4_mapped, address.to_v6());
  return address;
}

}  // namespace

Registration watch_local_address(asio::io_context& io, const Link& link, const asio::ip::address& local,
                                 const asio::ip::address& remote, std::function<void()> on_gone) {
  if (unmapped(local).is_loopback()) return nullptr;
  const auto watch =
      std::make_shared<LocalAddressWatch>(io, link, unmapped(local), unmapped(remote), std::move(on_gone));
  watch->wait_and_check();
  return watch;
}

}  // namespace mayfly::detail
