#include <array>

#include "mayfly/reactive/commands.h"
#include "mayfly/reactive/connection.h"

namespace mayfly {

std::string_view to_string(CommandStatus status) {
  constexpr std::array names{"Success",          "Timeout",       "NotFound",   "AuthorityLost", "PermissionDenied",
                             "ApplicationError", "InternalError", "Overloaded", "Disconnected"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view to_string(DisconnectReason reason) {
  constexpr std::array names{"LinkLost",      "ClientLeft",    "ServerShutDown",  "ConnectFailed",
                             "TimedOut",      "Refused",       "VersionMismatch", "SchemaMismatch",
                             "ProtocolError", "LimitExceeded", "Replaced",        "ReplayEnded"};
  return names.at(static_cast<std::size_t>(reason));
}

}  // namespace mayfly
