#pragma once

#include <asio/ip/address.hpp>
#include <cstdint>
#include <system_error>

namespace mayfly::detail {

enum class AddressState : std::uint8_t {
  /// No interface has the address.
  Absent,
  /// Its interface is switched off, or has no carrier.
  Down,
  Up,
};

/// Up if the system cannot say.
AddressState state_of_local_address(const asio::ip::address& address);

/// Asio has no name for this error.
bool is_address_not_available(std::error_code error);

}  // namespace mayfly::detail
