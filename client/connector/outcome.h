#pragma once

#include <string>

#include "base/printable.h"
#include "mayfly/core/result.h"
#include "mayfly/reactive/connection.h"

namespace mayfly::detail {

inline ErrorCode error_code_of(DisconnectReason reason, bool was_connected) {
  switch (reason) {
    case DisconnectReason::Refused:
    case DisconnectReason::Kicked:
      return ErrorCode::PermissionDenied;
    case DisconnectReason::SchemaMismatch:
      return ErrorCode::SchemaMismatch;
    case DisconnectReason::LimitExceeded:
    case DisconnectReason::ServerFull:
    case DisconnectReason::Overloaded:
      return ErrorCode::LimitExceeded;
    case DisconnectReason::NoSuchRoom:
      return ErrorCode::NotFound;
    case DisconnectReason::Unavailable:
      return ErrorCode::Unavailable;
    default:
      return was_connected ? ErrorCode::ConnectionLost : ErrorCode::ConnectFailed;
  }
}

inline std::string describe_end(const Disconnected& end, bool was_connected, const std::string& address) {
  return (was_connected ? "lost the connection to " : "cannot connect to ") + address + ": " +
         ensure_printable(end.message);
}

/// The result of Client::run() for a connection that ended this way.
inline Result<> outcome_of(const Disconnected& end, bool was_connected, const std::string& address) {
  const bool is_orderly =
      end.reason == DisconnectReason::ClientLeft || (was_connected && end.reason == DisconnectReason::ServerShutDown);
  if (is_orderly) return {};
  return Error{error_code_of(end.reason, was_connected), describe_end(end, was_connected, address)};
}

}  // namespace mayfly::detail
