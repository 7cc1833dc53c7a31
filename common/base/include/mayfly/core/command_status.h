#pragma once

#include <cstdint>
#include <string_view>

namespace mayfly {

/// These numbers are also the wire's. After Timeout, AuthorityLost, InternalError and Disconnected the handler may or
/// may not have run.
enum class CommandStatus : std::uint8_t {
  Success = 0,
  Timeout = 1,
  NotFound = 2,
  AuthorityLost = 3,
  PermissionDenied = 4,
  /// The handler called fail().
  ApplicationError = 5,
  InternalError = 6,
  /// The caller has too many requests pending, or the handler too many to read.
  Overloaded = 7,
  Disconnected = 8,
};

std::string_view to_string(CommandStatus status);

}  // namespace mayfly
