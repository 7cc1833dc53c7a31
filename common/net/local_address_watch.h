#pragma once

#include <asio/io_context.hpp>
#include <asio/ip/address.hpp>
#include <functional>
#include <string_view>

#include "base/link.h"
#include "base/registration.h"

namespace mayfly::detail {

inline constexpr std::string_view local_address_gone = "this machine no longer has the address that it connected from";

/// Calls `on_gone` from a poll, once, if a client's link can no longer work because the machine has left its network.
/// The system keeps such a socket open, so it would otherwise be silent until the timeout.
///
/// `link` must outlive the registration.
[[nodiscard]] Registration watch_local_address(asio::io_context& io, const Link& link, const asio::ip::address& local,
                                               const asio::ip::address& remote, std::function<void()> on_gone);

}  // namespace mayfly::detail
