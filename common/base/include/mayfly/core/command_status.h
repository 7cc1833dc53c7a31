#pragma once

#include <cstdint>
#include <string_view>

namespace mayfly {

/// These values are also sent on the wire. After Timeout, AuthorityLost, InternalError and Disconnected, the handler
/// may or may not have run.
enum class CommandStatus : std::uint8_t {
  Success = 0,
  Timeout = 1,
  NotFound = 2,
  AuthorityLost = 3,
  PermissionDenied = 4,
  /// The handler called fail().
  ApplicationError = 5,
  InternalError = 6,
  /// The caller has too many pending requests, or the handling peer has too many unread.
  Overloaded = 7,
  Disconnected = 8,
};

std::string_view to_string(CommandStatus status);

}  // namespace mayfly
