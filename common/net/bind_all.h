#pragma once

#include <asio/ip/address.hpp>
#include <functional>

#include "network.h"

namespace mayfly::detail {

/// Listens on one address, at the port of the URL. Throws std::system_error.
using BindOne = std::function<Result<Network::Listener>(const asio::ip::address&, const Url&)>;

/// Listens on every address of the URL's host that this machine has, all at one port. Throws std::system_error if it
/// has none, or if one cannot be bound.
Result<Network::Listener> bind_all(const Url& url, const BindOne& bind_one);

}  // namespace mayfly::detail
