#include "proxies.h"

#include <algorithm>
#include <asio/ip/address.hpp>
#include <asio/ip/network_v6.hpp>

#include "base/parse_number.h"
#include "base/printable.h"
#include "http_head.h"
#include "url.h"

namespace mayfly::detail::websocket {
namespace {

using asio::ip::address_v6;

std::optional<address_v6> parse_as_ipv6(const std::string& host) {
  std::error_code error;
  const asio::ip::address address = asio::ip::make_address(host, error);
  if (error) return std::nullopt;
  return address.is_v4() ? make_address_v6(asio::ip::v4_mapped, address.to_v4())
                         : address_v6(address.to_v6().to_bytes());
}

/// Some load balancers add the client's port.
std::optional<std::string> parse_forwarded(const std::string& item) {
  const Result<Url> with_port = Url::parse_address(item);
  const std::optional<address_v6> address = parse_as_ipv6(with_port ? with_port->host : item);
  if (!address) return std::nullopt;
  return address->is_v4_mapped() ? make_address_v4(asio::ip::v4_mapped, *address).to_string() : address->to_string();
}

}  // namespace

Result<TrustedProxies> TrustedProxies::parse(std::span<const std::string> networks) {
  TrustedProxies proxies;
  for (const std::string& network : networks) {
    const std::size_t slash = network.find('/');
    const std::optional<address_v6> address = parse_as_ipv6(network.substr(0, slash));
    const unsigned width = network.find(':') == std::string::npos ? 32 : 128;
    const std::optional<unsigned> bits =
        slash == std::string::npos ? width : parse_number<unsigned>(std::string_view(network).substr(slash + 1));
    if (!address || !bits || *bits > width) {
      return Error{
          ErrorCode::InvalidArgument,
          "bad proxy '" + printable(network) + "': expected an address or a network, as in 127.0.0.1 or 10.0.0.0/8"};
    }
    proxies.prefixes_.push_back({address->to_bytes(), static_cast<unsigned short>(128 - width + *bits)});
  }
  return proxies;
}

bool TrustedProxies::contains(const std::string& host) const {
  const std::optional<address_v6> address = parse_as_ipv6(host);
  return address && std::ranges::any_of(prefixes_, [&](const Prefix& prefix) {
           return asio::ip::network_v6(*address, prefix.bits).network() ==
                  asio::ip::network_v6(address_v6(prefix.address), prefix.bits).network();
         });
}

std::optional<std::string> TrustedProxies::find_client(std::string peer, std::string_view forwarded_for) const {
  for (std::vector<std::string_view> hops = split_list(forwarded_for); !hops.empty() && contains(peer);
       hops.pop_back()) {
    std::optional<std::string> hop = parse_forwarded(std::string(hops.back()));
    if (!hop) return std::nullopt;
    peer = std::move(*hop);
  }
  return peer;
}

}  // namespace mayfly::detail::websocket
