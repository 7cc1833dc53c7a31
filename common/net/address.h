#pragma once

#include <span>
#include <string>

#include "url.h"

namespace mayfly::detail {

/// The only host name accepted is localhost. Any other name could resolve to a different address when it is used.
[[nodiscard]] bool is_loopback(const std::string& host);

/// The key for per-address limits: an IPv4 address, or an IPv6 /64, since one subscriber can use any address in that
/// prefix. Empty for 127.0.0.1 and ::1, where a proxy or a load test makes connections for many clients.
std::string rate_limit_key(const std::string& host);

/// Sets `is_ipv6_only` on each of a server's URLs that shares its protocol and port with one for 0.0.0.0.
void separate_wildcards(std::span<Url> urls);

}  // namespace mayfly::detail
