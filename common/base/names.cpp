#include <array>

#include "mayfly/core/authority.h"
#include "mayfly/core/command_status.h"
#include "mayfly/core/connection.h"
#include "mayfly/core/removal_reason.h"
#include "mayfly/core/result.h"

namespace mayfly {

std::string_view to_string(ErrorCode code) {
  constexpr std::array names{"InvalidArgument", "AddressUnavailable", "ConnectFailed", "ConnectionLost",
                             "InvalidSchema",   "SchemaMismatch",     "Malformed",     "PermissionDenied",
                             "LimitExceeded",   "FileFailed",         "DeviceFailed",  "Stopped",
                             "NotFound",        "Unavailable"};
  return names.at(static_cast<std::size_t>(code));
}

std::string_view to_string(Authority authority) {
  constexpr std::array names{"NotAuthoritative", "Authoritative", "LossImminent"};
  return names.at(static_cast<std::size_t>(authority));
}

std::string_view to_string(CommandStatus status) {
  constexpr std::array names{"Success",          "Timeout",       "NotFound",   "AuthorityLost", "PermissionDenied",
                             "ApplicationError", "InternalError", "Overloaded", "Disconnected"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view to_string(RemovalReason reason) {
  constexpr std::array names{"Deleted", "OutOfView", "Disconnected", "Unloaded", "Mispredicted", "InputDropped"};
  return names.at(static_cast<std::size_t>(reason));
}

std::string_view to_string(DisconnectReason reason) {
  constexpr std::array names{"LinkLost",   "ClientLeft",      "ServerShutDown", "ConnectFailed", "TimedOut",
                             "Refused",    "VersionMismatch", "SchemaMismatch", "ProtocolError", "LimitExceeded",
                             "Replaced",   "ReplayEnded",     "Kicked",         "SessionLost",   "ServerFull",
                             "Overloaded", "NoSuchRoom",      "RoomFailed",     "Unavailable"};
  return names.at(static_cast<std::size_t>(reason));
}

}  // namespace mayfly
