#include "bind_all.h"

#include <memory>
#include <utility>
#include <vector>

#include "interfaces.h"
#include "resolver.h"

namespace mayfly::detail {
namespace {

using Listeners = std::vector<Network::Listener>;

/// The port that the system picks for the first address may be in use on another.
constexpr int max_tries_for_free_port = 10;

/// As for localhost's ::1, where IPv6 is off.
bool is_not_on_this_machine(std::error_code error) {
  return error == asio::error::address_family_not_supported || is_address_not_available(error);
}

Network::Listener combine(Listeners each) {
  const auto all = std::make_shared<Listeners>(std::move(each));
  Network::Listener combined{all->front().url, all};
  if (!all->front().replace_tls) return combined;
  combined.replace_tls = [weak = std::weak_ptr(all)](const Tls& tls) -> Result<> {
    const std::shared_ptr<Listeners> listeners = weak.lock();
    if (!listeners) return {};
    for (const Network::Listener& listener : *listeners) {
      if (Result<> replaced = listener.replace_tls(tls); !replaced) return replaced;
    }
    return {};
  };
  return combined;
}

Result<Network::Listener> bind_each(Url url, const std::vector<asio::ip::address>& addresses, const BindOne& bind_one) {
  Listeners listeners;
  for (const asio::ip::address& address : addresses) {
    try {
      Result<Network::Listener> listener = bind_one(address, url);
      if (!listener) return listener;
      url.port = listener->url.port;
      listeners.push_back(std::move(*listener));
    } catch (const std::system_error& failure) {
      if (!is_not_on_this_machine(failure.code()) || (listeners.empty() && address == addresses.back())) throw;
    }
  }
  return combine(std::move(listeners));
}

}  // namespace

Result<Network::Listener> bind_all(const Url& url, const BindOne& bind_one) {
  const Resolved resolved = resolve(url.host, AddressFamily::Any);
  if (resolved.error) throw std::system_error(resolved.error);
  for (int tries = 1;; ++tries) {
    try {
      return bind_each(url, resolved.addresses, bind_one);
    } catch (const std::system_error& failure) {
      if (url.port != 0 || failure.code() != asio::error::address_in_use || tries == max_tries_for_free_port) throw;
    }
  }
}

}  // namespace mayfly::detail
