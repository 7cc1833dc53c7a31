#pragma once

#include <cstdint>
#include <string_view>

namespace mayfly {

enum class RemovalReason : std::uint8_t {
  Deleted,
  /// The entity still exists, but this client is no longer interested in it or allowed to see it.
  OutOfView,
  /// This client's connection ended. The entity may still exist on the server.
  Disconnected,
  /// The entity is in the server's store, and has the same id if it is loaded again.
  Unloaded,
  /// This client predicted the entity, and the server's step made none that this client can see.
  Mispredicted,
  /// This client predicted the entity, and the server did not run the input that spawned it.
  InputDropped,
};

std::string_view to_string(RemovalReason reason);

}  // namespace mayfly
