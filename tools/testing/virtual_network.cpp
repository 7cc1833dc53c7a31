#include "virtual_network.h"

#include <algorithm>
#include <utility>

namespace mayfly::detail {

void VirtualNetwork::advance_to(TimePoint time) {
  std::erase_if(repeaters_, [](const auto& repeater) { return repeater.expired(); });
  while (now_ < time) {
    TimePoint next = time;
    for (const auto& repeater : repeaters_) next = std::min(next, repeater.lock()->due);
    now_ = next;
    for (const auto& weak : repeaters_) {
      if (const auto repeater = weak.lock(); repeater->due <= now_) {
        repeater->due = now_ + repeater->period;
        repeater->work();
      }
    }
  }
}

Result<Network::Listener> VirtualHost::listen(const Url& url, OnAccept on_accept, const Tls* /*tls*/) {
  const Url chosen{url.scheme, url.host, url.port != 0 ? url.port : ++network_.last_port_};
  std::weak_ptr<VirtualNetwork::Port>& slot = network_.ports_[{url.is_quic(), chosen.port}];
  if (!slot.expired()) {
    return Error{ErrorCode::AddressUnavailable, "cannot listen on " + url.to_string() + ": Address already in use"};
  }
  const auto port = std::make_shared<VirtualNetwork::Port>(VirtualNetwork::Port{this, std::move(on_accept)});
  ports_.push_back(slot = port);
  return Listener{chosen, port};
}

std::shared_ptr<Link> VirtualHost::connect(const Url& url, const Tls* /*tls*/) {
  const auto out = std::make_shared<Pipe>(Pipe{outgoing_});
  const auto in = std::make_shared<Pipe>(Pipe{incoming_});
  auto link = std::make_shared<VirtualLink>(*this, in, out);
  link->address = url.to_string();
  if (url.is_quic() && outgoing_->blocks_udp) return link;
  const auto port = network_.ports_[{url.is_quic(), url.port}].lock();
  if (!port) {
    link->end = "Connection refused";
    return link;
  }
  const auto far_end = port->backlog.emplace_back(std::make_shared<VirtualLink>(*port->host, out, in));
  far_end->address = addresses_.emplace_back(Url{url.scheme, ip_, ++network_.last_port_}.to_string());
  far_end->is_quic = url.is_quic();
  link->established = far_end->established = true;
  links_.push_back(link);
  return link;
}

void VirtualHost::poll() {
  for (const auto& weak : ports_) {
    const auto port = weak.lock();
    if (!port) continue;
    for (const std::shared_ptr<VirtualLink>& link : std::exchange(port->backlog, {})) {
      links_.push_back(link);
      port->on_accept(link);
    }
  }
  std::erase_if(links_, [](const auto& link) { return link.expired(); });
  for (const auto& link : links_) link.lock()->poll();
}

void VirtualHost::poll_until(TimePoint deadline) {
  network_.advance_to(deadline);
  poll();
}

Registration VirtualHost::repeat(Duration period, std::function<void()> work) {
  using Repeater = VirtualNetwork::Repeater;
  auto repeater = std::make_shared<Repeater>(Repeater{period, now() + period, std::move(work)});
  network_.repeaters_.push_back(repeater);
  return repeater;
}

void VirtualHost::vanish() {
  for (const auto& weak : links_) {
    if (const auto link = weak.lock()) link->vanish();
  }
}

void VirtualHost::cut() {
  for (const auto& weak : links_) {
    if (const auto link = weak.lock()) link->cut();
  }
}

}  // namespace mayfly::detail
