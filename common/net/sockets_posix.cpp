#include <ifaddrs.h>
#include <net/if.h>
#include <sys/resource.h>

#include <asio/error.hpp>
#include <asio/ip/udp.hpp>
#include <cerrno>
#include <cstring>
#include <memory>

#include "descriptor_limit.h"
#include "interfaces.h"
#include "socket_options.h"

namespace mayfly::detail {
namespace {

bool has_address(const ifaddrs& entry, const asio::ip::address& address) {
  asio::ip::udp::endpoint endpoint(address, 0);
  if (entry.ifa_addr == nullptr || entry.ifa_addr->sa_family != endpoint.protocol().family()) return false;
  std::memcpy(endpoint.data(), entry.ifa_addr, endpoint.size());
  return endpoint.address() == address;
}

}  // namespace

AddressState state_of_local_address(const asio::ip::address& address) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return AddressState::Up;
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, freeifaddrs);
  AddressState state = AddressState::Absent;
  for (const ifaddrs* entry = first; entry != nullptr && state != AddressState::Up; entry = entry->ifa_next) {
    if (has_address(*entry, address))
      state = (entry->ifa_flags & IFF_RUNNING) != 0 ? AddressState::Up : AddressState::Down;
  }
  return state;
}

bool is_address_not_available(std::error_code error) {
  return error == std::error_code(EADDRNOTAVAIL, asio::error::get_system_category());
}

void allow_rebinding(std::intptr_t socket) {
  const int yes = 1;
  setsockopt(static_cast<int>(socket), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

void raise_descriptor_limit() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

}  // namespace mayfly::detail
