#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "mayfly/server.h"
#include "mayfly/store_handle.h"

namespace mayfly {

struct StoreOptions {
  /// The path of an SQLite database, which is created if it does not exist, or a postgresql:// URL.
  std::string file{};
  /// The time between commits, from 0 (every tick) to 24 hours. A crash loses about this much, except for changes that
  /// were confirmed by a durable response.
  Duration commit_period{std::chrono::seconds{1}};
  /// Increase this for a change that Protobuf's compatibility rules do not cover. A store with a higher version is
  /// refused.
  std::uint32_t data_version{};
  /// Called for each entity, loaded or not, of a store with a lower version, to convert the entity for this build.
  /// Removing Persistent deletes the entity. If the function fails or throws, the store is left unchanged.
  std::function<Result<>(std::uint32_t stored_version, EntityId id, EntityTemplate& entity)> migrate{};
  /// The ids of the components in which a field number has changed type, and which `migrate` converts. A type change in
  /// any other component is refused.
  std::vector<std::uint32_t> retyped{};

  /// For PostgreSQL.
  KeySource password{};
  /// How long a process that has stopped answering keeps its rooms and entities in PostgreSQL. From 1 s to 1 hour.
  Duration lease{std::chrono::seconds{10}};
};

/// Validates the store and loads its entities into the world. Call it before the server's first entity and first tick.
Result<Store*> open_store(Server& server, const StoreOptions& options);

/// open_store() for tests: a new store with no file, which is discarded with the server.
Store& open_store_in_memory(Server& server);

/// Null if the server has no store.
[[nodiscard]] Store* find_store(Server& server);

}  // namespace mayfly
