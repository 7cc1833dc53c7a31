#include "address.h"

#include <asio/ip/address.hpp>
#include <asio/ip/network_v6.hpp>
#include <optional>

#include "base/letter_case.h"

namespace mayfly::detail {
namespace {

std::optional<asio::ip::address> parse_address(const std::string& host) {
  std::error_code is_name;
  asio::ip::address address = asio::ip::make_address(host, is_name);
  if (is_name) return std::nullopt;
  // A dual-stack socket reports IPv4 clients as IPv4-mapped addresses.
  if (address.is_v6() && address.to_v6().is_v4_mapped()) return make_address_v4(asio::ip::v4_mapped, address.to_v6());
  return address;
}

}  // namespace

bool is_loopback(const std::string& host) {
  const std::optional<asio::ip::address> address = parse_address(host);
  return address ? address->is_loopback() : lower_case(host) == "localhost";
}

std::string rate_limit_key(const std::string& host) {
  constexpr int subscriber_prefix_bits = 64;
  const std::optional<asio::ip::address> address = parse_address(host);
  if (!address) return host;
  if (*address == asio::ip::address_v4::loopback() || *address == asio::ip::address_v6::loopback()) return {};
  if (address->is_v4()) return address->to_string();
  return asio::ip::network_v6(address->to_v6(), subscriber_prefix_bits).network().to_string();
}

void separate_wildcards(std::span<Url> urls) {
  for (const Url& wildcard : urls) {
    if (wildcard.port == 0 || parse_address(wildcard.host) != asio::ip::address_v4::any()) continue;
    for (Url& url : urls) {
      if (url.port == wildcard.port && url.is_quic() == wildcard.is_quic()) url.is_ipv6_only = true;
    }
  }
}

}  // namespace mayfly::detail
