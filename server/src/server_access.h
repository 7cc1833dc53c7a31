#pragma once

#include <cstdint>

#include "mayfly/server.h"

namespace mayfly::detail {

/// What mayfly::testing needs of a Server, and game code must not have.
struct ServerAccess {
  /// Whether a client should see an entity or, if `component` is not 0, that part of it.
  static bool shows(Server& server, Entity connection, std::uint64_t entity, std::uint32_t component);
};

}  // namespace mayfly::detail
