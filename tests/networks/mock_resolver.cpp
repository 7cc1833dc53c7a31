#include "mock_resolver.h"

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netdb.h>
#endif

#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

namespace mayfly::test {
namespace {

std::mutex server_mutex;
NameServer name_server;

struct Entry {
  addrinfo info{};
  sockaddr_in v4{};
  sockaddr_in6 v6{};
};

/// Null if `text` is not an address.
std::unique_ptr<Entry> entry_for(const std::string& text, const char* service) {
  auto entry = std::make_unique<Entry>();
  entry->v4.sin_family = AF_INET;
  entry->v6.sin6_family = AF_INET6;
  entry->v4.sin_port = entry->v6.sin6_port = htons(service != nullptr ? std::atoi(service) : 0);
  const bool is_v4 = inet_pton(AF_INET, text.c_str(), &entry->v4.sin_addr) == 1;
  if (!is_v4 && inet_pton(AF_INET6, text.c_str(), &entry->v6.sin6_addr) != 1) return nullptr;
  entry->info.ai_family = is_v4 ? AF_INET : AF_INET6;
  entry->info.ai_addr = is_v4 ? reinterpret_cast<sockaddr*>(&entry->v4) : reinterpret_cast<sockaddr*>(&entry->v6);
  entry->info.ai_addrlen = is_v4 ? sizeof entry->v4 : sizeof entry->v6;
  return entry;
}

std::vector<std::string> addresses_of(const std::string& name, int family) {
  if (entry_for(name, nullptr)) return {name};
  const NameServer server = (std::scoped_lock(server_mutex), name_server);
  if (!server) return {};
  return server(name, family == AF_INET ? Family::V4 : family == AF_INET6 ? Family::V6 : Family::Any);
}

}  // namespace

void set_name_server(NameServer server) {
  const std::scoped_lock lock(server_mutex);
  name_server = std::move(server);
}

extern "C" int __wrap_getaddrinfo(const char* name, const char* service, const addrinfo* hints, addrinfo** first) {
  addrinfo** next = first;
  *first = nullptr;
  for (const std::string& address : addresses_of(name, hints->ai_family)) {
    std::unique_ptr<Entry> entry = entry_for(address, service);
    if (hints->ai_family != AF_UNSPEC && hints->ai_family != entry->info.ai_family) continue;
    *next = &entry.release()->info;
    next = &(*next)->ai_next;
  }
  return *first != nullptr ? 0 : EAI_NONAME;
}

extern "C" void __wrap_freeaddrinfo(addrinfo* first) {
  while (first != nullptr) delete reinterpret_cast<Entry*>(std::exchange(first, first->ai_next));
}

#ifdef _WIN32
// Calls into a DLL go through these pointers, which the linker then does not take from the import library.
extern "C" {
auto* __imp_getaddrinfo = __wrap_getaddrinfo;
auto* __imp_freeaddrinfo = __wrap_freeaddrinfo;
}
#endif

}  // namespace mayfly::test
