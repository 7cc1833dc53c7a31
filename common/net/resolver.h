#pragma once

#include <asio/io_context.hpp>
#include <asio/ip/address.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <system_error>
#include <vector>

#include "base/registration.h"

namespace mayfly::detail {

enum class AddressFamily : std::uint8_t { Any, V6, V4 };

struct Resolved {
  /// In the system's order of preference, with no duplicates.
  std::vector<asio::ip::address> addresses;
  std::error_code error{};
};

/// The most threads that look-ups use in a process. Further look-ups wait for one of them.
inline constexpr std::size_t max_resolver_threads = 32;

/// Blocks until the system answers.
Resolved resolve(const std::string& host, AddressFamily family);

/// Calls `on_resolved` from a poll of `io`, unless the registration has been destroyed.
///
/// The system cannot cancel a look-up, so destroying the registration does not wait for it. Its thread ends when the
/// system answers or gives up.
[[nodiscard]] Registration resolve_in_background(asio::io_context& io, const std::string& host, AddressFamily family,
                                                 std::function<void(const Resolved&)> on_resolved);

}  // namespace mayfly::detail
