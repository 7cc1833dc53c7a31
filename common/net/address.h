#pragma once

#include <string>

namespace mayfly::detail {

/// The only host name accepted is localhost. Any other name could resolve to a different address when it is used.
[[nodiscard]] bool is_loopback(const std::string& host);

/// The key for per-address limits: an IPv4 address, or an IPv6 /64, since one subscriber can use any address in that
/// prefix. Empty for 127.0.0.1 and ::1, where a proxy or a load test makes connections for many clients.
std::string rate_limit_key(const std::string& host);

}  // namespace mayfly::detail
