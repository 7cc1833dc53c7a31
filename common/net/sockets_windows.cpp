#include <asio/error.hpp>
#include <asio/ip/udp.hpp>
// This needs Winsock's headers first.
#include <iphlpapi.h>

#include <cstring>
#include <vector>

#include "descriptor_limit.h"
#include "interfaces.h"
#include "socket_options.h"

namespace mayfly::detail {
namespace {

bool has_address(const IP_ADAPTER_ADDRESSES& adapter, const asio::ip::address& address) {
  asio::ip::udp::endpoint endpoint(address, 0);
  for (const auto* entry = adapter.FirstUnicastAddress; entry != nullptr; entry = entry->Next) {
    if (entry->Address.lpSockaddr->sa_family != endpoint.protocol().family()) continue;
    std::memcpy(endpoint.data(), entry->Address.lpSockaddr, endpoint.size());
    if (endpoint.address() == address) return true;
  }
  return false;
}

}  // namespace

AddressState state_of_local_address(const asio::ip::address& address) {
  constexpr ULONG flags = GAA_FLAG_SKIP_ANYCAST | GAA_FLAG_SKIP_MULTICAST | GAA_FLAG_SKIP_DNS_SERVER;
  std::vector<IP_ADAPTER_ADDRESSES> adapters;
  ULONG bytes = 16 * 1024;
  ULONG outcome = ERROR_BUFFER_OVERFLOW;
  while (outcome == ERROR_BUFFER_OVERFLOW) {
    adapters.resize(bytes / sizeof(IP_ADAPTER_ADDRESSES) + 1);
    outcome = GetAdaptersAddresses(AF_UNSPEC, flags, nullptr, adapters.data(), &bytes);
  }
  if (outcome != ERROR_SUCCESS) return outcome == ERROR_NO_DATA ? AddressState::Absent : AddressState::Up;
  AddressState state = AddressState::Absent;
  for (const auto* adapter = adapters.data(); adapter != nullptr && state != AddressState::Up;
       adapter = adapter->Next) {
    if (has_address(*adapter, address))
      state = adapter->OperStatus == IfOperStatusUp ? AddressState::Up : AddressState::Down;
  }
  return state;
}

bool is_address_not_available(std::error_code error) {
  return error == std::error_code(WSAEADDRNOTAVAIL, asio::error::get_system_category());
}

// That is Windows' default. Its SO_REUSEADDR would let two servers share a port.
void allow_rebinding(std::intptr_t /*socket*/) {}

// Windows has no such limit.
void raise_descriptor_limit() {}

}  // namespace mayfly::detail
