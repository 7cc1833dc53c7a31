#pragma once

#include <asio/io_context.hpp>
#include <asio/ip/address.hpp>
#include <functional>
#include <string>
#include <system_error>

#include "base/registration.h"

namespace mayfly::detail {

using OnFailure = std::function<void(std::error_code)>;
/// Starts connecting to one address, until the registration is destroyed. It may call its OnFailure at any time, once.
using ConnectAttempt = std::function<Registration(const asio::ip::address&, OnFailure)>;

/// Tries the addresses of `host` as RFC 8305 says: IPv6 and IPv4 alternate, and each attempt starts shortly after the
/// last, which goes on. When one succeeds, destroy the registration to cancel the rest.
///
/// `on_failure` is called from a poll, if the look-up or every attempt fails.
[[nodiscard]] Registration race_addresses(asio::io_context& io, const std::string& host, ConnectAttempt attempt,
                                          OnFailure on_failure);

}  // namespace mayfly::detail
