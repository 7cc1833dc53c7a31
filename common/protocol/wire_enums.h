#pragma once

#include <cstdint>

#include "mayfly/core/command_status.h"
#include "mayfly/core/connection.h"

namespace mayfly::detail {

/// True for a DisconnectReason that is valid in a Goodbye or a capture.
constexpr bool is_wire_reason(std::uint32_t number) {
  return number <= static_cast<std::uint32_t>(DisconnectReason::Unavailable) &&
         number != static_cast<std::uint32_t>(DisconnectReason::ReplayEnded);
}

/// True for a valid CommandStatus.
constexpr bool is_wire_status(std::uint32_t number) {
  return number <= static_cast<std::uint32_t>(CommandStatus::Disconnected);
}

}  // namespace mayfly::detail
