#pragma once

#include <string>

namespace mayfly::detail {

/// Of names it knows only localhost, since any other could resolve to something else by the time that it is used.
[[nodiscard]] bool is_loopback(const std::string& host);

/// The same for all addresses that one subscriber can pick from, which in IPv6 is a /64. It is empty for 127.0.0.1 and
/// ::1, where a proxy or a load test stands for many.
std::string subscriber_of(const std::string& host);

}  // namespace mayfly::detail
