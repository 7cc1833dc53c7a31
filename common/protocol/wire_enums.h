#pragma once

#include <cstdint>

#include "mayfly/core/command_status.h"
#include "mayfly/core/connection.h"

namespace mayfly::detail {

/// Whether a goodbye or a capture may hold it.
constexpr bool is_wire_reason(std::uint32_t number) {
  return number <= static_cast<std::uint32_t>(DisconnectReason::Overloaded) &&
         number != static_cast<std::uint32_t>(DisconnectReason::ReplayEnded);
}

/// The same for a response.
constexpr bool is_wire_status(std::uint32_t number) {
  return number <= static_cast<std::uint32_t>(CommandStatus::Disconnected);
}

}  // namespace mayfly::detail
